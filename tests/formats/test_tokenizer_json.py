"""The shortcuts through a large tokenizer.json must give what a full parse gives."""

import json
import random

import pytest

from migrator.errors import FileError
from migrator.formats.folder import File
from migrator.formats.tokenizer_json import TokenizerJson
from tests import folders as f

AWKWARD = ['"', "\\", '\\"', "],[", '"merges"', "merges", "vocab", ",", ":", ":5,", " ", "é", "}", "\n", "<s>", 'a"<s>']


def large(kind, rng):
    texts = [f"piece{number}" for number in range(9000)]
    for text in rng.sample(AWKWARD, 12):
        texts.insert(rng.choice([rng.randrange(20), len(texts) - rng.randrange(20), len(texts) // 2]), text)
    ids = {text: index for index, text in enumerate(texts)}
    model = {
        "BPE": {"vocab": ids, "merges": [rng.choice(["a b", ["a", "b"]])] * 3},
        "WordPiece": {"vocab": ids},
        "Unigram": {"vocab": [[text, -1.5] for text in texts], "byte_fallback": False},
    }[kind]
    return ids, f.tokenizer_json(
        {"type": kind, **model}, ["<e>"], post_processor=f.template_processor([], ["e"], {"e": 0})
    )


@pytest.mark.parametrize("seed", range(36))
def test_lookups_and_rewrites_agree_with_a_full_parse(seed):
    rng = random.Random(seed)
    ids, document = large(["BPE", "WordPiece", "Unigram"][seed % 3], rng)
    style = {"indent": rng.choice([None, 2]), "ensure_ascii": rng.random() < 0.3, "sort_keys": rng.random() < 0.2}
    data = json.dumps(document, **style).encode()
    for text in [*AWKWARD, "piece0", "piece8999", "absent"]:
        assert TokenizerJson(File("t", "t", data)).vocabulary.id_of(text) == ids.get(text), text
    parsed = TokenizerJson(File("t", "t", data))
    assert parsed.vocabulary.size == len(ids)
    assert (parsed.vocabulary.merges or []) == [("a", "b")] * len(document["model"].get("merges", ()))
    assert parsed.rewritten({}) == data
    assert json.loads(parsed.rewritten({"padding": {"pad_id": 1}})) == document | {"padding": {"pad_id": 1}}


@pytest.mark.parametrize("kind", ["BPE", "WordPiece", "Unigram"])
def test_a_large_file_that_is_cut_off_is_refused(kind):
    data = json.dumps(large(kind, random.Random(0))[1], indent=2).encode()
    with pytest.raises(FileError, match="cut off"):
        TokenizerJson(File("t", "t", data[: len(data) * 2 // 3].rpartition(b",")[0]))
