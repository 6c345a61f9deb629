"""Tiny models as files, written without tokmig's own safetensors code."""

import numpy as np
import safetensors
from safetensors.numpy import save

WIDTH = 16
EMBED, HEAD = "model.embed_tokens.weight", "lm_head.weight"
WEIGHTS, INDEX = "model.safetensors", "model.safetensors.index.json"


def random(*shape, seed=0, dtype="float32"):
    return np.random.default_rng(seed).normal(0.3, 1, shape).astype(dtype)


def tensors(rows=260, dtype="float32"):
    """A Llama with no layers, which transformers loads."""
    return {
        EMBED: random(rows, WIDTH, dtype=dtype),
        HEAD: random(rows, WIDTH, seed=1, dtype=dtype),
        "model.norm.weight": np.ones(WIDTH, dtype),
    }


def with_rows(named, name, rows, value):
    changed = named[name].copy()
    changed[rows] = value
    return named | {name: changed}


def config(vocab_size=260, **more):
    sizes = {"hidden_size": WIDTH, "num_hidden_layers": 0, "num_attention_heads": 2, "vocab_size": vocab_size}
    return {"model_type": "llama", "architectures": ["LlamaForCausalLM"], "eos_token_id": None, **sizes, **more}


def model(named=None, vocab_size=None, **settings):
    named = tensors() if named is None else named
    weights = save(named, metadata={"format": "pt"})
    return {"config.json": config(vocab_size or len(named[EMBED]), **settings), WEIGHTS: weights}


def sharded(named):
    """One tensor a shard."""
    shards = {name: f"model-{number:05}-of-{len(named):05}.safetensors" for number, name in enumerate(named, 1)}
    sizes = {
        "total_size": sum(t.nbytes for t in named.values()),
        "total_parameters": sum(t.size for t in named.values()),
    }
    files = {shards[name]: save({name: tensor}) for name, tensor in named.items()}
    return files | {"config.json": config(len(named[EMBED])), INDEX: {"metadata": sizes, "weight_map": shards}}


def read(folder):
    """Every tensor of a folder. BF16 comes back as F32."""
    found = {}
    for path in folder.glob("*.safetensors"):
        for name, tensor in safetensors.deserialize(path.read_bytes()):
            numbers = np.frombuffer(tensor["data"], {"F32": "f4", "F16": "f2", "BF16": "u2"}[tensor["dtype"]])
            numbers = (numbers.astype("u4") << 16).view("f4") if tensor["dtype"] == "BF16" else numbers
            found[name] = numbers.reshape(tensor["shape"])
    return found


def adapter(rows, base="base"):
    """A LoRA adapter of that Llama's head, which saves its input embeddings whole."""
    named = {
        f"base_model.model.{EMBED}": random(rows, WIDTH),
        "base_model.model.lm_head.lora_A.weight": random(1, WIDTH),
        "base_model.model.lm_head.lora_B.weight": random(rows, 1),
    }
    settings = {"peft_type": "LORA", "task_type": "CAUSAL_LM", "r": 1, "base_model_name_or_path": base}
    settings |= {"target_modules": ["lm_head"], "modules_to_save": ["embed_tokens"]}
    return {"adapter_config.json": settings, "adapter_model.safetensors": save(named)}
