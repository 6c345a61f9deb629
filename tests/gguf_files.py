"""Tiny GGUF files, written and read by the `gguf` package."""

import tempfile
from pathlib import Path

import gguf
import numpy
from sentencepiece.sentencepiece_model_pb2 import ModelProto

from tests import folders as f

NORMAL, UNKNOWN, CONTROL, USER_DEFINED, UNUSED, BYTE = range(1, 7)
TEMPLATE = "{% for m in messages %}<|turn|>{{ m.content }}</s>{% endfor %}{{ '<|turn|>' if add_generation_prompt }}"
ADDED = {"<|turn|>": CONTROL, "<|slot|>": CONTROL, "<note>": USER_DEFINED}
WIDTH = 32
_LAYER = ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down")


def folder(config=None, files=None):
    """The SentencePiece Llama that `llama()` stands for: 310 pieces, then ADDED."""
    tokens = [f.entry(text, special=kind == CONTROL) for text, kind in ADDED.items()]
    roles = {"bos_token": "<s>", "eos_token": "</s>", "unk_token": "<unk>"}
    decoder = f.decoder(0, "<unk>", "<s>", "</s>") | f.decoder(310, *tokens)
    settings = roles | {f.DECODER: decoder, "chat_template": TEMPLATE} | (config or {})
    return f.llama(settings, {"generation_config.json": {"eos_token_id": 2}} | (files or {}))


def llama(keys=None, added=ADDED, fillers=3, **options):
    """`keys` are as `build` takes them."""
    pieces = ModelProto.FromString(f.piece_model(byte_fallback=True)).pieces
    more = added | {f"[PAD{i}]": UNUSED for i in range(310 + len(added), 310 + len(added) + fillers)}
    usual = {
        "model": "llama",
        "tokens": [piece.piece for piece in pieces] + list(more),
        "scores": [piece.score for piece in pieces] + [-1000.0] * len(more),
        "token_type": [piece.type for piece in pieces] + list(more.values()),
        "bos_token_id": 1,
        "eos_token_id": 2,
        "tokenizer.chat_template": TEMPLATE,
    }
    return build(usual | (keys or {}), **options)


def byte_level(keys=None, added=None, **options):
    """The vocabulary of `folders.gpt2()`, 260 tokens, then `added`."""
    model, added = f.byte_bpe()[f.TOKENIZER]["model"], added or {}
    usual = {
        "model": "gpt2",
        "pre": "gpt-2",
        "tokens": [*model["vocab"], *added],
        "token_type": [NORMAL] * 259 + [CONTROL, *added.values()],
        "merges": model["merges"],
        "bos_token_id": 259,
        "eos_token_id": 259,
    }
    return build(usual | (keys or {}), **options)


def build(keys, rows=None, alignment=None):
    """A one-layer Llama. A key with no dot is under `tokenizer.ggml`, and None drops it."""
    with tempfile.TemporaryDirectory() as scratch:
        writer = gguf.GGUFWriter(Path(scratch, "model.gguf"), "llama")
        if alignment:
            writer.add_custom_alignment(alignment)
        sizes = {"block_count": 1, "context_length": 256, "embedding_length": WIDTH, "feed_forward_length": WIDTH}
        for name, size in (sizes | {"attention.head_count": 1, "vocab_size": len(keys.get("tokens") or ())}).items():
            writer.add_uint32(f"llama.{name}", size)
        writer.add_layer_norm_rms_eps(1e-5)
        for name, value in keys.items():
            key = name if "." in name else f"tokenizer.ggml.{name}"
            if value is not None:
                add = {int: writer.add_uint32, bool: writer.add_bool, str: writer.add_string, list: writer.add_array}
                add[type(value)](key, value)
        if rows is None:
            rows = len(keys.get("tokens") or ())
        if rows:
            noise = numpy.random.default_rng(0)
            shapes = {"token_embd": (rows, WIDTH)} | {f"blk.0.{name}": (WIDTH, WIDTH) for name in _LAYER}
            shapes |= dict.fromkeys(("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"), WIDTH)
            for name, shape in shapes.items():
                writer.add_tensor(f"{name}.weight", noise.random(shape, dtype=numpy.float32))
        return _written(writer)


def _written(writer):
    path = writer.path
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path.read_bytes()


def fields(path):
    """By key, as `build` names them."""
    found = gguf.GGUFReader(path).fields.items()
    return {key.removeprefix("tokenizer.ggml."): field.contents() for key, field in found if "GGUF." not in key}


def tensors(path):
    return {t.name: (t.tensor_type, list(t.shape), t.data.tobytes()) for t in gguf.GGUFReader(path).tensors}


def planted(path, changes):
    """The bytes of a GGUF file with the same tokenizer but for `changes`; {id: value} changes items of a list."""
    keys = {key: value for key, value in fields(path).items() if "." not in key or key.startswith("tokenizer.")}
    for key, change in changes.items():
        is_by_id = isinstance(change, dict)
        keys[key] = [change.get(i, item) for i, item in enumerate(keys[key])] if is_by_id else change
    return build(keys)
