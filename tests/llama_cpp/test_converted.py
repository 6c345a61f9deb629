"""Files from llama.cpp's own converter, verified, mended and run in llama.cpp."""

import numpy
import pytest
from huggingface_hub import snapshot_download
from safetensors.numpy import save_file

from migrator import check, generate, verify
from tests import folders as f
from tests import gguf_files as g
from tests.oracle import llama_cpp

LETTER_A, LETTER_B, SLOT = 3 + ord("A"), 3 + ord("B"), 311


def write_weights(folder, rows=316):
    """A Llama that answers anything with `A`, then the slot's token, then `B` for ever."""
    embedding, head = numpy.zeros((2, rows, g.WIDTH), numpy.float32)
    embedding[:, 0] = 1
    embedding[[LETTER_A, SLOT, LETTER_B]] = numpy.eye(g.WIDTH)[[1, 2, 2]]
    head[[LETTER_A, SLOT, LETTER_B]] = numpy.eye(g.WIDTH)[:3]
    tensors = {"model.embed_tokens": embedding, "lm_head": head}
    for name in ("norm", "layers.0.input_layernorm", "layers.0.post_attention_layernorm"):
        tensors[f"model.{name}"] = numpy.ones(g.WIDTH, numpy.float32)
    for name in (*(f"self_attn.{letter}" for letter in "qkvo"), "mlp.gate", "mlp.up", "mlp.down"):
        tensors[f"model.layers.0.{name}_proj"] = numpy.zeros((g.WIDTH, g.WIDTH), numpy.float32)
    save_file({f"{name}.weight": tensor for name, tensor in tensors.items()}, folder / "model.safetensors")
    sizes = {"hidden_size": g.WIDTH, "intermediate_size": g.WIDTH, "num_hidden_layers": 1, "num_attention_heads": 1}
    ids = {"vocab_size": rows, "bos_token_id": 1, "eos_token_id": 2}
    model = {"architectures": ["LlamaForCausalLM"], "model_type": "llama", "rms_norm_eps": 1e-5}
    f.write(folder, {"config.json": model | sizes | ids})


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    folder = f.write(tmp_path_factory.mktemp("tiny"), g.folder())
    write_weights(folder)
    return folder, llama_cpp.convert(folder, tmp_path_factory.mktemp("gguf") / "model.gguf")


@pytest.fixture(scope="module")
def smollm2(tmp_path_factory):
    folder = snapshot_download("HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=["*.json", "merges.txt"])
    return folder, llama_cpp.convert(folder, tmp_path_factory.mktemp("gguf") / "model.gguf", "--vocab-only")


@pytest.mark.parametrize("model", ["tiny", "smollm2"])
def test_there_is_no_false_difference_or_error(model, request):
    folder, path = request.getfixturevalue(model)
    assert verify(folder, path).differences == []
    assert check(path)[0].status == "clean"


@pytest.mark.parametrize("model", ["tiny", "smollm2"])
def test_planted_faults_are_each_found(model, request, make):
    folder, path = request.getfixturevalue(model)
    faults = {"eos_token_id": 1, "token_type": {2: g.NORMAL}, "tokens": {300: "zzzzq"}}
    faulty = make({"m.gguf": g.planted(path, faults | {"tokenizer.chat_template": "{{ messages }}"})})
    subjects = [difference.split()[0] for difference in verify(folder, faulty / "m.gguf").differences]
    assert {"eos:", "type", "id", "chat_template:"} <= set(subjects)


def test_llama_cpp_uses_the_new_name_template_and_stop_token(tiny, preset):
    folder, path = tiny
    assert llama_cpp.chat(path, "a", most_tokens=5)[1] == "ABBB"

    template = "{% for m in messages %}<note>{{ m.content }}<|done|>{% endfor %}<|turn|>"
    changes = preset({"rename": {"<|slot|>": "<|done|>"}, "stop": ["<|done|>"], "chat_template": template})
    generate(changes, base=folder, onto=path, out="out")
    assert llama_cpp.tokenize("out/model.gguf", "<|done|>") == [1, SLOT]
    prompt, reply = llama_cpp.chat("out/model.gguf", "a", most_tokens=5)
    assert (prompt[:2], prompt[-2:], reply) == ([1, 312], [SLOT, 310], "A")
    assert g.tensors("out/model.gguf") == g.tensors(path)

    generate(changes, base=folder, out="release")
    assert verify("release", "out/model.gguf").differences == []
