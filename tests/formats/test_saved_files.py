"""Files as people save them give the result of a clean file, or a message that names the cause."""

import base64

import pytest

from migrator import TokmigError, migrate, show
from tests import folders as f

PIECES = [*(bytes([byte]) for byte in range(256)), b"he"]
RANKS = "".join(f"{base64.b64encode(piece).decode()} {rank}\n" for rank, piece in enumerate(PIECES))
RANKED = {"tokenizer.model": RANKS, f.CONFIG: {"tokenizer_class": f.GENERIC, "eos_token": "<e>"}}
NO_VOCABULARY = {f.CONFIG: {"tokenizer_class": f.GENERIC}, f.MAP: {"eos_token": "<e>"}}
SAVED_RANKS = {
    "a byte-order mark": RANKS.encode("utf-8-sig"),
    "UTF-16": RANKS.encode("utf-16"),
    "CR": RANKS.replace("\n", "\r"),
    "trailing spaces": RANKS.replace("\n", " \n"),
    "a blank first line": "\n" + RANKS,
}


@pytest.mark.parametrize("way", SAVED_RANKS)
def test_ranks_are_told_from_a_sentencepiece_model(way, make):
    assert show(make(RANKED | {"tokenizer.model": SAVED_RANKS[way]})).tokens.ids == {"<e>": len(PIECES)}
    folder = make(NO_VOCABULARY)
    migrate(folder, vocab=make({"ranks": SAVED_RANKS[way]}) / "ranks")
    assert f.ids_in(f.load(folder / f.CONFIG)) == {"<e>": len(PIECES)}


@pytest.mark.parametrize(("text", "cause"), [("", "is empty"), (RANKS + " \n", ":258: tiktoken refuses a line of sp")])
def test_ranks_that_tiktoken_cannot_use(text, cause, make):
    with pytest.raises(TokmigError, match=cause):
        show(make({"a.tiktoken": text}) / "a.tiktoken")


def test_json_after_a_blank_line_is_no_sentencepiece_model(preset):
    assert show(preset('\n{\n"first_id": 7, "tokens": ["<a>"]}', "p.json")).tokens.ids == {"<a>": 7}
