"""Tiny random models that transformers builds are grown, loaded by it again, and give their old logits."""

import pytest

import migrator
from migrator.errors import TokmigError
from tests import folders as f
from tests.weights.pytorch import VERSIONS, in_torch

OLD = 260
NEW = ["<a>", "<b>", "<c>"]
UNTIED, TIED = {"tie_word_embeddings": False}, {"tie_word_embeddings": True}
BERT = {"model_type": "bert", "vocab_size": OLD, "hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
PER_LAYER = {"vocab_size_per_layer_input": OLD, "hidden_size_per_layer_input": 8, "num_kv_shared_layers": 0}


def case(model_type, task="CausalLM", changes=None, vocab_size=OLD, dtype="float32", shard=None):
    return [model_type, task, changes or {}, vocab_size, dtype, shard]


DECODERS = """llama qwen2 qwen3 gemma gemma2 gemma3_text phi phi3 gpt2 gpt_neox gpt_bigcode opt bloom falcon olmo2
    mistral stablelm starcoder2 cohere granite mamba rwkv ctrl openai-gpt biogpt xglm mixtral qwen2_moe
    qwen3_moe olmoe"""
ENCODERS = "bert roberta distilbert electra albert deberta-v2 mpnet rembert xlm"
PAIRS = "t5 mt5 t5gemma bart mbart pegasus m2m_100"
MODELS = {
    **{name: case(name) for name in DECODERS.split()},
    **{name: case(name, "MaskedLM") for name in ENCODERS.split()},
    **{name: case(name, "Seq2SeqLM") for name in PAIRS.split()},
    "gptj, whose head has a bias": case("gptj", changes={"rotary_dim": 8}),
    "modernbert": case("modernbert", "MaskedLM"),
    "mobilebert, with a column for each token": case("mobilebert", "MaskedLM", {"embedding_size": 16}),
    "mobilebert, with those columns empty": case("mobilebert", "MaskedLM"),
    "marian": case("marian", "Seq2SeqLM", {"decoder_vocab_size": OLD}),
    "whisper": case("whisper", "SpeechSeq2Seq", {"max_source_positions": 8, "begin_suppress_tokens": None}),
    "two berts": case(
        "encoder-decoder",
        "Seq2SeqLM",
        {"encoder": BERT, "decoder": BERT | {"is_decoder": True, "add_cross_attention": True}},
    ),
    "llava": case("llava", "ImageTextToText"),
    "gemma3 with vision": case("gemma3", "ImageTextToText"),
    "paligemma": case("paligemma", "ImageTextToText"),
    "gemma3n, with per-layer embeddings": case("gemma3n_text", changes=PER_LAYER | {"intermediate_size": 48}),
    "tied, BF16": case("llama", changes=TIED, dtype="bfloat16"),
    "untied, F16, sharded": case("llama", changes=UNTIED, dtype="float16", shard="20KB"),
    "spare rows for all": case("gpt_neox", vocab_size=272),
    "spare rows for some": case("qwen2", vocab_size=261),
    "as wide as its vocabulary": case("llama", changes={"hidden_size": OLD}),
    "a bert as wide as its vocabulary": case("bert", "MaskedLM", {"hidden_size": OLD}),
    "as many positions as tokens": case("gpt2", changes={"n_positions": OLD}),
    "as many positions, with their offset": case("bart", "Seq2SeqLM", {"max_position_embeddings": OLD - 2}),
    "a feed-forward of that size": case("t5", "Seq2SeqLM", {"d_ff": OLD}),
    "experts of that size": case("mixtral", changes={"intermediate_size": OLD}),
    "a fused projection of that size": case("phi3", changes={"intermediate_size": OLD // 2}),
    "a vision tower of that size": case("llava", "ImageTextToText", {"vision_config": {"hidden_size": OLD}}),
}


def grown_and_compared(version, models, home):
    """Each model's comparison with its release, or the error that stopped it."""
    bases = {label: home / f"base{number}" for number, label in enumerate(models)}
    results = in_torch(version, {label: ["build", bases[label], *models[label]] for label in models})
    preset = f.write(home, {"preset.yaml": f"tokens: {NEW}"}) / "preset.yaml"
    calls = {}
    for label, base in bases.items():
        if results[label] is None:
            f.write(base, f.generic())
            release = base.with_name(f"{base.name}-grown")
            try:
                findings = migrator.check(base, select=["vocab-size-mismatch", "token-untrained"])[0].findings
                assert not findings, (label, findings)
                migrator.generate(preset, base=base, out=release, weights=True)
                calls[label] = ["compare", base, release, OLD, list(range(OLD, OLD + len(NEW)))]
            except TokmigError as error:
                results[label] = {"error": f"refused: {error}"}
    return results | in_torch(version, calls)


def is_right(result):
    return (
        "error" not in result
        and result["missing"] == result["missing_from_base"]
        and result["width"] >= OLD + len(NEW)
        and result["old_logits_moved"] < 1e-4
        and result["new_logits_off_mean"] < 0.05
        and result["reads_new_ids"]
    )


@pytest.mark.parametrize("version", VERSIONS)
def test_every_architecture_keeps_its_logits(version, tmp_path):
    results = grown_and_compared(version, MODELS, tmp_path)
    assert results.keys() == MODELS.keys()
    assert {label: result for label, result in results.items() if not is_right(result)} == {}
