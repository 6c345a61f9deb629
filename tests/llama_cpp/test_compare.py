"""`verify` with a GGUF file on either side."""

import pytest

from migrator import verify
from tests import folders as f
from tests import gguf_files as g

# What is changed in the GGUF file, and words of the one difference that it makes.
PLANTED = [
    ({"tokens": {311: "<|other|>"}}, "id 311: `<|slot|>` became `<|other|>`"),
    ({"tokens": {300: "zz"}}, "id 300"),
    ({"tokens": {314: "<|x|>"}, "token_type": {314: g.CONTROL}}, "id 314: nothing became `<|x|>`"),
    ({"tokens": {311: "[PAD311]"}, "token_type": {311: g.UNUSED}}, "`<|slot|>` became nothing"),
    ({"token_type": {310: g.NORMAL}}, "type of `<|turn|>` (310): control became normal"),
    ({"token_type": {2: g.USER_DEFINED}}, "control became user-defined"),
    ({"token_type": {312: g.CONTROL}}, "user-defined became control"),
    ({"token_type": {300: g.CONTROL}}, "normal became control"),
    ({"token_type": {13: g.NORMAL}}, "byte became normal"),
    ({"scores": {300: 5.0}}, "score of"),
    ({"unknown_token_id": 1}, "unk: `<unk>` (0) became `<s>` (1)"),
    ({"eot_token_id": 310}, "`<|turn|>` (310): no stop token became a stop token"),
    ({"add_bos_token": False}, "automatic ids: 1 TEXT became TEXT"),
    ({"add_eos_token": True}, "became 1 TEXT 2"),
    ({"tokenizer.chat_template": None}, "chat_template"),
    ({"tokenizer.chat_template.rag": "x"}, "chat_template `rag`"),
]


@pytest.fixture
def file(make):
    return lambda data: make({"model.gguf": data}) / "model.gguf"


@pytest.mark.parametrize(("changes", "words"), PLANTED, ids=[words for _, words in PLANTED])
def test_each_planted_fault_is_one_difference(changes, words, make, file):
    folder, sound = make(g.folder()), file(g.llama())
    faulty = file(g.planted(sound, changes))
    assert verify(folder, sound).status == verify(sound, folder).status == verify(sound, sound).status == "equivalent"
    (difference,) = verify(folder, faulty).differences
    assert words in difference
    assert len(verify(faulty, folder).differences) == 1 and verify(sound, faulty).status == "different"


def test_a_stop_token_of_the_folder_must_stop_llama_cpp(make, file):
    folder = make(g.folder(files={"generation_config.json": {"eos_token_id": [2, 310]}}))
    ollama_only = file(g.llama({"eos_token_ids": [2, 310]}))
    assert verify(folder, ollama_only).differences == ["`<|turn|>` (310): a stop token became no stop token"]
    assert verify(folder, file(g.llama({"eom_token_id": 310}))).differences == []


def test_merges_are_compared(make, file):
    folder = make(f.gpt2())
    assert verify(folder, file(g.byte_level())).differences == []
    (difference,) = verify(folder, file(g.byte_level({"merges": ["Ġ b", "Ġ a", "h e"]}))).differences
    assert difference == "merge 1: Ġ a became Ġ b"


def test_it_says_what_it_could_not_compare(make, file):
    decoder = g.folder()[f.CONFIG][f.DECODER] | f.decoder(311, f.entry("<|slot|>", lstrip=True))
    result = verify(make(g.folder({f.DECODER: decoder, "pad_token": "<unk>"})), file(g.llama()))
    left_out = " ".join(note for note in result.notes if note.startswith("not compared"))
    assert result.differences == [] and all(words in left_out for words in ("split", "lstrip", "`<|slot|>`", "pad"))


def test_the_pre_tokenizers_of_two_files_are_compared(file):
    (difference,) = verify(file(g.byte_level()), file(g.byte_level({"pre": "smollm"}))).differences
    assert difference == "tokenizer.ggml.pre: gpt-2 became smollm"


def test_compatible_allows_appended_tokens_only(make, file):
    folder, longer = make(g.folder()), file(g.llama(added=g.ADDED | {"<|new|>": g.CONTROL}))
    assert verify(folder, longer, compatible=True).status == "compatible"
    assert verify(longer, folder, compatible=True).status == "incompatible"
    assert verify(folder, file(g.planted(longer, {"tokens": {300: "zz"}})), compatible=True).status == "incompatible"


@pytest.mark.parametrize("as_pairs", [False, True])
@pytest.mark.parametrize("batch_bytes", [1, 7, 40])
def test_merges_that_look_like_json_are_read_whole_in_any_batch(as_pairs, batch_bytes, make, file, monkeypatch):
    monkeypatch.setattr("migrator.compare.gguf_merges._BATCH_BYTES", batch_bytes)
    pairs = [['"', ","], ['"', "]"], ['"]', ","], ["\\", '"'], [",", '",'], ["]", ","], ["h", "e"]]
    texts = [*f.byte_bpe(special=())["vocab.json"], *map("".join, pairs[:-1])]
    lines = list(map(" ".join, pairs))
    model = {"type": "BPE", "vocab": {text: i for i, text in enumerate(texts)}, "merges": pairs if as_pairs else lines}
    folder = make({f.TOKENIZER: f.tokenizer_json(model), f.CONFIG: {"tokenizer_class": f.GENERIC}})

    def differences(merges):
        return verify(folder, file(g.byte_level({"tokens": texts, "token_type": None, "merges": merges}))).differences

    assert differences(lines) == []
    assert differences(lines[:-1]) == ["number of merges: 7 became 6", "merge 7: h e became unset"]
