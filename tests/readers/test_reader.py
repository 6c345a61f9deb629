"""The reader's predictions, held against the real loaders."""

import base64
import json

import pytest

from migrator.formats.folder import Folder
from migrator.readers.transformers.reader import read, read_all
from migrator.readers.transformers.versions import LOADERS, REFERENCES, SLOW
from tests import folders as f
from tests.oracle import class_tables
from tests.oracle.consumers import last_json, tokenizers_1
from tests.oracle.prediction import TEXTS, mispredicted
from tests.random_folders import CLASSES, legacy_folder


@pytest.mark.parametrize("loader", LOADERS, ids=lambda loader: loader.name)
def test_random_legacy_folders_read_as_predicted(loader, real, make):
    wrong, loaded = {}, 0
    for seed in range(6 * len(CLASSES)):
        folder = make(legacy_folder(seed))
        seen = real[loader.name].observe(folder, TEXTS, vocabulary=False, agreement=True)
        loaded += "error" not in seen
        if mistakes := mispredicted(Folder.at(str(folder)), loader, seen):
            wrong[seed] = mistakes
    assert wrong == {}
    assert loaded > 3 * len(CLASSES)


def test_class_tables_match_the_releases():
    for part, table in class_tables.tables().items():
        assert json.loads((class_tables.HOME / f"{part}.json").read_text()) == table, part


def test_pieces_are_shifted_for_fairseq_classes(make):
    model = f.piece_model("unigram")
    folder = make({"sentencepiece.bpe.model": model, f.CONFIG: {"tokenizer_class": "XLMRobertaTokenizer"}})
    for loader in (REFERENCES[4], SLOW):
        ids = read(Folder.at(str(folder)), loader).ids
        assert ids == {"<s>": 0, "<pad>": 1, "</s>": 2, "<unk>": 3, "<mask>": len(f.pieces_of(model)) + 1}


@pytest.mark.parametrize(
    "model",
    [
        {"type": "WordLevel", "unk_token": "a", "vocab": {"a": 0, "<e>": 1, "b": 2}},
        {"type": "Unigram", "unk_id": 0, "vocab": [['"\\', 0], ["<e>", 0], ["b", -1]]},
        f.word_piece(["[UNK]", "<e>", "[CLS]", "[SEP]"])[f.TOKENIZER]["model"],
    ],
    ids=lambda model: model["type"],
)
def test_ids_come_from_each_kind_of_model(model, make, real):
    config = {"tokenizer_class": f.GENERIC, "eos_token": "<e>", "pad_token": "<p>"}
    folder = make({f.TOKENIZER: f.tokenizer_json(model), f.CONFIG: config})
    assert read(Folder.at(str(folder)), REFERENCES[4]).ids == {"<e>": 1, "<p>": len(model["vocab"])}
    assert real.encode("4.57", folder, "<e><p>") == [1, len(model["vocab"])]


@pytest.mark.parametrize("merged", [[], [b"ab"]])
def test_ids_come_from_tiktoken_ranks(merged, make, real):
    pieces = [bytes([byte]) for byte in range(256)] + merged
    ranks = "".join(f"{base64.b64encode(piece).decode()} {rank}\n" for rank, piece in enumerate(pieces))
    folder = make({"tokenizer.model": ranks, f.CONFIG: {"tokenizer_class": f.GENERIC, "eos_token": "<e>"}})
    assert read(Folder.at(str(folder)), REFERENCES[4]).ids == {"<e>": len(pieces)}
    assert real.encode("5.27", folder, "<e>") == [len(pieces)]


def test_format_2_of_tokenizer_json_is_read(make):
    folder = make(f.bert())
    script = "import sys, tokenizers; print(tokenizers.Tokenizer.from_file(sys.argv[1]).to_str())"
    saved = last_json(tokenizers_1(), "-c", script, folder / f.TOKENIZER)
    assert saved["version"] == "2.0"
    old = read(Folder.at(str(folder)), REFERENCES[4])
    readings = read_all(Folder.at(str(f.write(folder, {f.TOKENIZER: saved}))))
    new = readings.loaded[REFERENCES[4]]
    assert (new.table, new.automatic_ids) == (old.table, old.automatic_ids)
    assert list(readings.working) == [SLOW]
