"""The shortcuts through a large tokenizer.json must give what a full parse gives."""

import json
import random

import pytest

from migrator.errors import FileError
from migrator.formats.folder import File
from migrator.formats.tokenizer_json import TokenizerJson
from migrator.formats.vocabulary import LineVocabulary
from tests import folders as f

AWKWARD = ['"', "\\", '\\"', "],[", '"merges"', "merges", "vocab", ",", ":", ":5,", " ", "é", "}", "\n", "<s>", 'a"<s>']
AWKWARD += [":[", '":[', "{", "{}", '},"merges":[', "[CLS]", "</s>", "<é>", "\\<s>", "]}}", ""]


def large(kind, rng):
    texts = [f"piece{number}" for number in range(9000)]
    for text in rng.sample(AWKWARD, 20):
        texts.insert(rng.choice([rng.randrange(20), len(texts) - rng.randrange(20), len(texts) // 2]), text)
    for text in rng.sample([*AWKWARD, "piece0"], 8) if kind == "Unigram" else ():
        texts.insert(rng.randrange(len(texts)), text)
    ids = {text: index for index, text in enumerate(texts)}
    model = {
        "BPE": {"vocab": ids, "merges": [rng.choice(["a b", ["a", "b"]])] * 3},
        "WordPiece": {"vocab": ids},
        "Unigram": {"vocab": [[text, -1.5] for text in texts], "byte_fallback": False},
    }[kind]
    return ids, f.tokenizer_json(
        {"type": kind, **model}, ["<e>"], post_processor=f.template_processor([], ["e"], {"e": 0})
    )


def rearranged(document, rng):
    """Valid layouts that `tokenizers` does not write: other orders, and further members of any shape."""
    values = [{"x": 1}, {}, [], ["a b"], [["a", 1.0]], {"vocab": {"a": 0}}, {"merges": ["a b"]}, 3, "}"]
    for holder in (document["model"], document):
        members = list(holder.items())
        for number in range(rng.choice([0, 0, 1, 2])):
            at = rng.choice([0, len(members) - 1, len(members), len(members)])
            members.insert(at, (rng.choice(["more", "a,", '"']) + str(number), rng.choice(values)))
        if rng.random() < 0.15:
            rng.shuffle(members)
        holder.clear()
        holder.update(members)
    return document


@pytest.mark.parametrize("seed", range(120))
def test_lookups_and_rewrites_agree_with_a_full_parse(seed):
    rng = random.Random(seed)
    ids, document = large(["BPE", "WordPiece", "Unigram"][seed % 3], rng)
    style = {"indent": rng.choice([None, 2]), "ensure_ascii": rng.random() < 0.3, "sort_keys": rng.random() < 0.2}
    data = json.dumps(rearranged(document, rng) if seed % 4 else document, **style).encode()
    if seed % 6 == 2:
        data = data[:50_000] + data[50_000:].replace(b"<", b"\\u003c").replace(b"/", b"\\/")
    for text in [*rng.sample(AWKWARD, 6), "<s>", "piece0", "piece8999"]:
        assert TokenizerJson(File("t", "t", data)).vocabulary.id_of(text) == ids.get(text), text
    parsed = TokenizerJson(File("t", "t", data))
    assert parsed.vocabulary.size == len(document["model"]["vocab"])
    tables = {part: json.loads(parsed.raw(part)) for part in ("vocab", "merges") if parsed.raw(part)}
    assert parsed.document | {"model": parsed.document["model"] | tables} == document
    assert (parsed.vocabulary.merges or []) == [("a", "b")] * len(document["model"].get("merges", ()))
    assert parsed.rewritten({}) == data
    assert json.loads(parsed.rewritten({"padding": {"pad_id": 1}})) == document | {"padding": {"pad_id": 1}}


@pytest.mark.parametrize("kind", ["BPE", "WordPiece", "Unigram"])
def test_a_large_file_that_is_cut_off_is_refused(kind):
    data = json.dumps(large(kind, random.Random(0))[1], indent=2).encode()
    with pytest.raises(FileError, match="cut off"):
        TokenizerJson(File("t", "t", data[: len(data) * 2 // 3].rpartition(b",")[0]))


@pytest.mark.parametrize("kind", ["BPE", "WordPiece", "Unigram"])
@pytest.mark.parametrize(("damage", "cause"), [(b"\0" * 4096, "invalid JSON"), (b"<<<<<<< HEAD\n", "merge conflict")])
def test_a_large_file_that_a_download_or_a_merge_damaged_in_the_middle_is_refused(kind, damage, cause):
    lines = json.dumps(large(kind, random.Random(0))[1], indent=2).encode().splitlines(keepends=True)
    lines.insert(len(lines) // 3, damage)
    with pytest.raises(FileError, match=cause):
        TokenizerJson(File("t", "t", b"".join(lines)))


@pytest.mark.parametrize("seed", range(20))
def test_a_lookup_in_lines_agrees_with_a_full_parse(seed):
    rng = random.Random(seed)
    texts = [*rng.choices([text for text in AWKWARD if text != "\n"], k=30), "last"]
    data = (rng.choice(["\n", "\r\n"]).join(texts) + rng.choice(["", "\n"])).encode()
    ids = {text: index for index, text in enumerate(texts)}
    for text in [*AWKWARD, "last"]:
        assert LineVocabulary(File("t", "t", data)).id_of(text) == ids.get(text), text


@pytest.mark.parametrize("indent", [None, 2])
def test_the_last_pieces_of_a_unigram_model_have_the_ids_of_a_full_parse(indent):
    sentinels = [f"<extra_id_{number}>" for number in range(100)]
    texts = ["<s>", "twice", *(f"piece{number}" for number in range(9000)), "early", *sentinels, *AWKWARD, "twice"]
    document = f.tokenizer_json({"type": "Unigram", "vocab": [[text, -1.5] for text in texts]}, [])
    vocabulary = TokenizerJson(File("t", "t", json.dumps(document, indent=indent).encode())).vocabulary
    ids = {text: index for index, text in enumerate(texts)}
    for text in [*sentinels, *AWKWARD, "twice", "early"]:
        assert vocabulary.id_of(text) == ids[text], text
