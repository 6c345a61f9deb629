"""Files of lines as editors save them, which Python and the `tokenizers` library read in different ways."""

import pytest

from migrator import check
from migrator.formats.folder import Folder
from migrator.readers.encoder import encoder_for
from migrator.readers.transformers.reader import read_all
from tests import folders as f

FOLDERS = {"vocab.txt": f.without(f.bert(), f.TOKENIZER), "merges.txt": f.without(f.gpt2(), f.TOKENIZER)}
SAVED = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "trailing spaces": lambda text: text.replace("a\n", "a \n"),
    "a trailing wide space": lambda text: text.replace("hello\n", "hello\u3000\n"),
    "a blank line at the end": lambda text: text + "\n",
    "no final line break": lambda text: text.removesuffix("\n"),
}
TEXT = "he a b hello ж"


def saved(name, way):
    return FOLDERS[name] | {name: SAVED[way](FOLDERS[name][name])}


def predicted(folder, name):
    working = read_all(Folder.at(str(folder))).working
    encoder = next((encoder_for(reading) for loader, reading in working.items() if loader.name == name), None)
    return encoder and encoder.encode(TEXT)


def seen(real, folder, name):
    ids = real[name].observe(folder, [TEXT], vocabulary=False).get("encoding", {}).get(TEXT)
    return ids if isinstance(ids, list) else None


@pytest.mark.parametrize("name", FOLDERS)
@pytest.mark.parametrize("way", SAVED)
def test_each_version_reads_the_lines_as_predicted(name, way, make, real):
    folder = make(saved(name, way))
    for loader in ("4.57", "5.0", "5.27"):
        assert predicted(folder, loader) == seen(real, folder, loader), loader


@pytest.mark.parametrize(("way", "cause"), [("a blank line at the end", "blank"), ("trailing spaces", "a space too")])
def test_check_says_why_merges_do_not_load(way, cause, make):
    errors = [one for one in check(make(saved("merges.txt", way)))[0].findings if one.severity == "error"]
    assert [one.file for one in errors if cause in one.cause] == ["merges.txt"]
