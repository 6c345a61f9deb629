"""The two shortcuts around the `tokenizers` library must give what the library gives for the whole model."""

import copy
import json
import random

import pytest
import tokenizers

from migrator.formats.folder import File
from migrator.formats.tokenizer_json import TokenizerJson
from migrator.readers.encoder import encoder_for
from migrator.readers.loading import load_error, refusal_of
from migrator.readers.lone_file import read_alone
from tests import folders as f

ODD = [
    None,
    -1,
    2**32,
    1.5,
    3,
    "",
    " ",
    "a",
    "h e",
    "h  e",
    "h e l",
    "#version: 1",
    "x y",
    ["h", "e"],
    ["h"],
    ["zz", "e"],
    ["a", 0],
    {},
]
BPE = f.byte_bpe()[f.TOKENIZER]
DOCUMENTS = [
    BPE,
    BPE | {"model": BPE["model"] | {"merges": [["h", "e"], ["Ġ", "a"]]}},
    f.word_piece()[f.TOKENIZER],
    f.unigram(["a", "b", "<unk>", "ab"]),
]


def parsed(document):
    return TokenizerJson(File("t", "t", json.dumps(document).encode()))


def damaged(document, rng):
    model = document["model"]
    key = rng.choice([*model, "vocab", "merges", "unk_id", "continuing_subword_prefix", "type"])
    if key in ("vocab", "merges") and isinstance(table := model.get(key), dict | list):
        at = rng.choice(list(table)[-4:]) if isinstance(table, dict) else rng.randrange(len(table))
        if rng.random() < 0.3:
            del table[at]
        else:
            table[at] = rng.choice(ODD)
    elif key != "merges":
        model[key] = rng.choice([*ODD, "BPE", "Unigram", "WordPiece", "WordLevel"])
    return document


def test_a_file_with_its_tables_cut_short_loads_just_when_the_whole_does():
    outcomes = []
    for seed in range(1500):
        rng = random.Random(seed)
        document = damaged(copy.deepcopy(rng.choice(DOCUMENTS)), rng)
        outcomes.append(refusal_of(json.dumps(document).encode()) is None)
        assert (load_error(parsed(document)) is None) == outcomes[-1], seed
    assert 200 < sum(outcomes) < 1300


@pytest.mark.parametrize("seed", range(20))
def test_a_unigram_model_cut_to_a_word_splits_it_as_the_whole_does(seed):
    rng, letters = random.Random(seed), "abcé▁"
    pieces = ["".join(rng.choices(letters, k=rng.randint(1, 4))) for _ in range(40)]
    pieces += ["<unk>", *(f"<0x{byte:02X}>" for byte in range(256) if seed % 2)]
    document = f.unigram(pieces, ["<a>"])
    document["model"]["byte_fallback"] = bool(seed % 2)
    document["model"]["vocab"] = [[piece, -float(rng.randint(1, 30))] for piece in pieces]
    whole, encoder = tokenizers.Tokenizer.from_str(json.dumps(document)), encoder_for(read_alone(parsed(document)))
    for _ in range(50):
        text = "".join(rng.choices([*letters, " ", "z", "<a>", "<unk>"], k=rng.randrange(12)))
        assert encoder.encode(text) == whole.encode(text).ids, text
