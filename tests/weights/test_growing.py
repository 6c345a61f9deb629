"""`generate --weights`: which rows change, what they start from, and what is refused."""

import numpy as np
import pytest
import sentencepiece
from safetensors.numpy import save

import migrator
from migrator.errors import TokmigError
from migrator.formats.safetensors_rows import as_bytes, as_numbers
from tests import folders as f
from tests.weights import models as m
from tests.weights.models import EMBED, HEAD, INDEX, WEIGHTS, WIDTH

SLOTS = [f"<|reserved_{number}|>" for number in range(6)]
TWO_TOKENS = "tokens: ['<a>', '<b>']"


def base_with(files, added=(), config=None):
    return f.generic({f.DECODER: f.decoder(260, *added), **(config or {})}, added=added, files=files)


@pytest.fixture
def grow(make, preset, tmp_path):
    def run(files, text=TWO_TOKENS):
        result = migrator.generate(preset(text), base=make(files), out=tmp_path / "out", weights=True)
        return tmp_path / "out", "\n".join(result.notes)

    return run


def changed_rows(old, new):
    return np.flatnonzero((old != new[: len(old)]).reshape(len(old), -1).any(axis=1)).tolist()


def close(one, other):
    return np.allclose(one, other, atol=1e-3)


@pytest.mark.parametrize("dtype", ["float32", "float16"])
def test_new_rows_are_the_mean_and_all_else_keeps_its_bytes(grow, dtype):
    old = m.tensors(dtype=dtype) | {"lm_head.bias": m.random(260, dtype=dtype)}
    out, _ = grow(base_with(m.model(old)))
    new = m.read(out)
    assert f.load(out / "config.json")["vocab_size"] == 262
    for name in (EMBED, HEAD, "lm_head.bias"):
        assert len(new[name]) == 262 and new[name][:260].tobytes() == old[name].tobytes()
        assert close(new[name][260:], old[name].astype("float64").mean(axis=0))
    assert new["model.norm.weight"].tobytes() == old["model.norm.weight"].tobytes()


def test_bf16_rounds_to_the_nearest_even():
    numbers = np.array([1.0, 1 + 2**-8, 1 + 3 * 2**-8, 1 + 2**-8 + 2**-12, -2.5])
    assert as_numbers(as_bytes(numbers, "BF16"), "BF16").tolist() == [1, 1, 1 + 2**-6, 1 + 2**-7, -2.5]


def test_the_index_of_shards_follows_and_untouched_shards_are_copies(grow):
    files = m.sharded(m.tensors())
    out, _ = grow(base_with(files))
    new, index = m.read(out).values(), f.load(out / INDEX)
    assert index["metadata"] == {"total_size": sum(t.nbytes for t in new), "total_parameters": sum(t.size for t in new)}
    norm = index["weight_map"]["model.norm.weight"]
    assert index["weight_map"] == files[INDEX]["weight_map"] and (out / norm).read_bytes() == files[norm]


def test_spare_rows_are_used_first_and_are_no_part_of_the_mean(grow):
    old = m.with_rows(m.tensors(264), EMBED, slice(260, None), 50)
    out, notes = grow(base_with(m.model(old)))
    new = m.read(out)
    assert [len(new[EMBED]), changed_rows(old[EMBED], new[EMBED]), changed_rows(old[HEAD], new[HEAD])] == [
        264,
        [260, 261],
        [260, 261],
    ]
    assert close(new[EMBED][260], old[EMBED][:260].mean(axis=0)) and "reset 2 unused rows" in notes


def test_a_spare_row_that_the_config_names_is_a_trained_token_that_the_tokenizer_lost(grow):
    old = m.tensors(262)
    out, _ = grow(base_with(m.model(old, eos_token_id=260)))
    assert changed_rows(old[EMBED], m.read(out)[EMBED]) == [261]


def test_a_spare_row_that_stands_out_from_the_rest_is_trained_too(grow):
    old = m.with_rows(m.tensors(266), EMBED, slice(261, None), 0)
    out, notes = grow(base_with(m.model(old)))
    assert changed_rows(old[EMBED], m.read(out)[EMBED]) == [261] and "`<a>` took" in notes


def test_blank_and_broken_rows_are_no_part_of_the_mean(grow):
    old = m.with_rows(m.with_rows(m.tensors(), EMBED, slice(0, 40), 0), EMBED, 40, np.nan)
    new = m.read(grow(base_with(m.model(old)))[0])
    assert close(new[EMBED][260], old[EMBED][41:].mean(axis=0)) and close(new[HEAD][260], old[HEAD][41:].mean(axis=0))


CLUSTER = 2 + 0.02 * m.random(6, WIDTH, seed=2)
FINE_TUNED = CLUSTER + np.outer([0.3, 0, 0, 0, 0, 0], np.ones(WIDTH, "float32"))


@pytest.mark.parametrize(
    "rows, is_reset",
    [(0, True), (1.5, True), (CLUSTER, True), (FINE_TUNED, False), (m.random(6, WIDTH, seed=3), False)],
    ids=["zero", "alike", "clustered", "fine-tuned", "trained"],
)
def test_a_reserved_row_that_comes_into_use_is_reset_only_if_untrained(grow, rows, is_reset):
    old = m.with_rows(m.tensors(266), EMBED, slice(260, None), rows)
    out, notes = grow(base_with(m.model(old), SLOTS), "tokens: [{token: '<a>', id: free}]")
    new = m.read(out)
    assert changed_rows(old[EMBED], new[EMBED]) == changed_rows(old[HEAD], new[HEAD]) == ([260] if is_reset else [])
    assert close(new[EMBED][260], old[EMBED][:260].mean(axis=0)) if is_reset else "may be trained" in notes


@pytest.mark.parametrize("value", [0, 1.5], ids=["zero", "alike"])
def test_an_untrained_token_is_reset_once_a_template_uses_it_but_padding_stays(grow, value):
    old = m.with_rows(m.tensors(263), EMBED, [260, 261, 262], value)
    files = base_with(m.model(old), ["<pad>", "<|s|>", "<|other|>"], {"pad_token": "<pad>"})
    out, _ = grow(files, "chat_template: '{% for m in messages %}<|s|>{{ m.content }}<pad>{% endfor %}'")
    assert changed_rows(old[EMBED], m.read(out)[EMBED]) == [261]


def test_a_renamed_token_keeps_its_row(grow):
    old = m.tensors(261)
    out, _ = grow(base_with(m.model(old), ["<old>"]), "rename: {'<old>': '<new>'}")
    assert (out / WEIGHTS).read_bytes() == m.model(old)[WEIGHTS]


def test_a_token_in_a_removed_one_s_place_does_not_inherit_its_row(grow):
    old = m.tensors(261)
    out, _ = grow(base_with(m.model(old), ["<old>"]), "remove: ['<old>']\ntokens: ['<new>']")
    assert changed_rows(old[EMBED], m.read(out)[EMBED]) == [260]


def test_init_starts_a_row_from_words_and_never_overwrites_a_trained_token(grow):
    old, vocabulary = m.tensors(261), f.byte_bpe()["vocab.json"]
    text = "tokens: [{token: '<kept>', init: he}, {token: '<a>', init: he b}, '<b>']"
    out, notes = grow(base_with(m.model(old), ["<kept>"]), text)
    new = m.read(out)
    for name in (EMBED, HEAD):
        assert close(new[name][261], old[name][[vocabulary["he"], vocabulary["Ġb"]]].mean(axis=0))
        assert close(new[name][262], old[name].mean(axis=0)) and changed_rows(old[name], new[name]) == []
    assert "`init` is not used for `<kept>`" in notes


def test_rows_for_placeholders_past_vocab_size_keep_their_ids(grow):
    old = m.tensors() | {EMBED: m.random(268, WIDTH)}
    out, _ = grow(base_with(m.model(old, vocab_size=260, image_token_index=260), ["<|image|>"]))
    new = m.read(out)
    assert [f.load(out / "config.json")["vocab_size"], len(new[HEAD]), len(new[EMBED])] == [263, 263, 271]
    assert changed_rows(old[EMBED], new[EMBED]) == [261, 262]


def test_a_nested_config_that_omits_its_default_size_gets_one(grow):
    config = {"model_type": "llava", "text_config": {"model_type": "llama"}, "vision_config": {"vocab_size": 260}}
    out, _ = grow(base_with(m.model() | {"config.json": config}))
    assert f.load(out / "config.json") == config | {"text_config": {"model_type": "llama", "vocab_size": 262}}


def test_what_the_model_needs_is_copied_and_what_is_stale_or_private_is_not(grow):
    modules = [{"path": "", "type": "sentence_transformers.models.Transformer"}, {"path": "1_Pooling", "type": "x"}]
    needed = {
        "modeling_mine.py": "from .layers import Block\n",
        "layers.py": "from . import (\n    kernels,\n)\n",
        "kernels.py": "",
        "modules.json": modules,
        "1_Pooling/config.json": {"pooling_mode_mean_tokens": True},
        "sentence_bert_config.json": {"max_seq_length": 8},
        "preprocessor_config.json": {"size": 8},
        "qformer_tokenizer/vocab.txt": "a\n",
        "LICENSE.txt": "terms",
    }
    stale = ["pytorch_model.bin", "onnx/model.onnx", "m.gguf", "consolidated.safetensors", "optimizer.pt", "train.py"]
    stale += [".env", "1_Pooling/.token", "README.md"]
    files = m.model(auto_map={"AutoModel": "modeling_mine.Mine"}) | needed | dict.fromkeys(stale, "x")
    out, notes = grow(base_with(files))
    assert set(needed) <= set(f.snapshot(out)) and set(stale).isdisjoint(f.snapshot(out))
    assert "`pytorch_model.bin`" in notes


def with_tensor(name, tensor, **settings):
    return m.model(m.tensors() | {name: tensor}, **settings)


CONFIG_ONLY = {"config.json": m.config()}
REFUSED = {
    "base has neither": CONFIG_ONLY,
    "are pickled": CONFIG_ONLY | {"pytorch_model.bin": b"x"},
    "cannot grow a GGUF": CONFIG_ONLY | {"model.gguf": b"x"},
    "this is an adapter": m.adapter(260),
    "no config.json": f.without(m.model(), "config.json"),
    "are quantised": m.model(quantization_config={"bits": 4}),
    "quantised, so": with_tensor(HEAD, np.zeros((260, WIDTH), "int8")),
    "no table of token embeddings": CONFIG_ONLY | {WEIGHTS: save({"table": m.random(260, WIDTH)})},
    "`vocab_size` is 261": m.model(vocab_size=261),
    "in `draft.0.weight` counts tokens": with_tensor("draft.0.weight", m.random(260, WIDTH)),
    "in `model.layers.0.gate.routes` counts": with_tensor("model.layers.0.gate.routes", np.zeros((260, 2), "int64")),
    "in `model.layers.0.lookup` counts": with_tensor("model.layers.0.lookup", m.random(260, WIDTH)),
    "has 261 rows where the model has 260": with_tensor(EMBED, m.random(261, WIDTH), vocab_size=260),
    "has 250 rows where the model has 260": with_tensor("model.embed_tokens_per_layer.weight", m.random(250, 4)),
    "`audio_config.vocab_offset` is 256": m.model(audio_config={"vocab_offset": 256}),
    "a second table": m.model(additional_vocab_size=2),
    "which the folder lacks": f.without(m.sharded(m.tensors()), "model-00002-of-00003.safetensors"),
    "Git LFS": m.model() | {WEIGHTS: "version https://git-lfs.github.com/spec/v1\n"},
    "trailing comma": m.model() | {"modules.json": '[{"path": ""},]'},
    "cut off": m.model() | {"modules.json": '[{"path": "'},
    "is empty": m.model() | {"modules.json": ""},
    "needs a list of modules": m.model() | {"modules.json": [{"path": None}]},
    "built for 260 tokens": m.model()
    | {"modules.json": [{"path": "1_Splade", "type": "sparse_encoder.S"}], "1_Splade/config.json": {"size": 260}},
}


@pytest.mark.parametrize("words", REFUSED)
def test_weights_that_cannot_be_grown_rightly_are_refused_with_the_way_forward(grow, words, tmp_path):
    with pytest.raises(TokmigError) as caught:
        grow(base_with(REFUSED[words]))
    assert words in caught.value.cause and caught.value.hint and not (tmp_path / "out").exists()


def test_init_works_on_a_base_with_only_a_sentencepiece_model(grow):
    old, files = m.tensors(310), f.llama()
    ids = sentencepiece.SentencePieceProcessor(model_proto=files["tokenizer.model"]).encode("hello world")
    out, _ = grow(files | m.model(old), "tokens: [{token: '<a>', init: hello world}]")
    assert close(m.read(out)[EMBED][310], old[EMBED][ids].mean(axis=0))


def test_words_that_the_base_cannot_spell_are_refused(grow):
    files = f.bert(files=m.model(m.tensors(len(f.word_piece()["vocab.txt"].split()))))
    with pytest.raises(TokmigError, match="no trained rows for `42`"):
        grow(files, "tokens: [{token: '<a>', init: '42'}]")


def test_a_shard_index_that_links_out_of_the_model_is_not_copied(make, preset, tmp_path):
    base = make(base_with(m.sharded(m.tensors())))
    (base / INDEX).rename(tmp_path / "private.json")
    (base / INDEX).symlink_to(tmp_path / "private.json")
    with pytest.raises(TokmigError, match="outside the model's files"):
        migrator.generate(preset(TWO_TOKENS), base=base, out=tmp_path / "out", weights=True)
    assert not (tmp_path / "out").exists()
