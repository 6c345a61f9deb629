"""The header reader, against the `gguf` package and against damaged files."""

import io
import os
import random
import struct
import tracemalloc
from contextlib import suppress

import gguf
import numpy
import pytest

from migrator import TokmigError, check, extract, generate, limits, show, verify
from migrator.formats.gguf.parser import read_header
from tests import gguf_files as g

WHOLE = g.llama()
STRING, ARRAY = 8, 9


def text(value):
    return struct.pack("<Q", len(value)) + value


def start(keys=1, tensors=0, version=3):
    return b"GGUF" + struct.pack("<IQQ", version, tensors, keys)


def one_key(kind, data, name=b"k"):
    return start() + text(name) + struct.pack("<I", kind) + data


def header_of(data):
    return read_header(io.BytesIO(data), "model.gguf")


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("alignment", [None, 256])
def test_it_reads_what_the_gguf_package_reads_and_writes_the_same_bytes(version, alignment, make):
    data = bytearray(g.llama({"general.tags": ["é", ""], "general.flags": [True]}, alignment=alignment))
    data[4] = version
    reader, header = gguf.GGUFReader(make({"m.gguf": bytes(data)}) / "m.gguf"), header_of(data)
    expected = {key: field.contents() for key, field in reader.fields.items() if not key.startswith("GGUF.")}
    assert {key: value.decoded() for key, value in header.values.items()} == expected
    ends = {name: header.data_start + tensor.end for name, tensor in header.tensors.items()}
    assert ends == {tensor.name: tensor.data_offset + tensor.n_bytes for tensor in reader.tensors}
    assert header.as_bytes() == data[: reader.data_offset]


@pytest.mark.parametrize("kind", list(gguf.GGML_QUANT_SIZES), ids=lambda kind: kind.name)
def test_a_tensor_of_each_type_is_whole_to_its_last_byte(kind):
    weights, size = gguf.GGML_QUANT_SIZES[kind]
    if kind.name == "Q8_1":
        size = 36  # as ggml has it, and later versions of the package
    data = start(0, 1) + text(b"t") + struct.pack("<IQQIQ", 2, weights, 3, kind, 0)
    data += bytes(-len(data) % 32 + 3 * size)
    header_of(data)
    with pytest.raises(TokmigError, match="cut off"):
        header_of(data[:-1])


DAMAGED = {
    "is empty": b"",
    "magic number": b"GGML" + WHOLE[4:],
    "not a GGUF file": b"<!DOCTYPE html><html>",
    "Git LFS pointer": b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n",
    "version 1": start(version=1),
    "big-endian": start(version=3 << 24),
    "ends at byte 10, in its start": WHOLE[:10],
    "in `tokenizer.ggml.tokens`": WHOLE[:2000],
    "its tensors need": WHOLE[:-1],
    "claims 18,446,744,073,709,551,615 keys": start(2**64 - 1),
    "claims 1,099,511,627,776 tensors": start(0, 2**40),
    "claims 4,611,686,018,427,387,904 items": one_key(ARRAY, struct.pack("<IQ", STRING, 2**62)),
    "a name is": start() + struct.pack("<Q", 2**33),
    "a text is over the limit": one_key(STRING, struct.pack("<Q", 2**63)),
    "no value type 13": one_key(13, b""),
    "nested": one_key(ARRAY, struct.pack("<IQ", ARRAY, 1) * 5000),
    "`k` comes twice": start(2) + (text(b"k") + struct.pack("<IB", 0, 0)) * 2,
    "4,294,967,295 dimensions": start(0, 1) + text(b"t") + b"\xff" * 4,
    "power of two": one_key(4, bytes(4), b"general.alignment"),
    "must be a whole number": g.llama({"eos_token_id": "2"}),
    "each item is text": g.llama({"tokens": [1, 2]}),
    "must be text": g.llama({"tokenizer.chat_template": ["a"]}),
}


@pytest.mark.parametrize("words", DAMAGED)
def test_a_damaged_file_gets_a_clear_error(words, make):
    path = make({"model.gguf": DAMAGED[words]}) / "model.gguf"
    with pytest.raises(TokmigError) as caught:
        show(path)
    assert words in caught.value.cause and caught.value.place == str(path)
    (result,) = check(path)
    assert result.status == "failed" and words in result.message


@pytest.mark.parametrize(
    "head",
    [
        one_key(ARRAY, struct.pack("<IQ", STRING, 30_000_000)),
        one_key(ARRAY, struct.pack("<IQ", 0, 250_000_000)),
        one_key(STRING, struct.pack("<Q", 250_000_000)),
        start(10_000_000),
        start(0, 10_000_000),
    ],
    ids=["texts", "bytes", "one text", "keys", "tensors"],
)
def test_a_count_that_a_large_file_could_hold_is_refused_unread(head, make):
    path = make({"model.gguf": head}) / "model.gguf"
    os.truncate(path, 2**30)
    tracemalloc.start()
    with pytest.raises(TokmigError, match="limit"):
        show(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    path.unlink()
    assert peak < 20 * limits.MEGABYTE


def test_a_header_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "GGUF_HEADER_BYTES", 1000)
    with pytest.raises(TokmigError, match="over the limit"):
        header_of(WHOLE)


def test_a_header_of_several_reads_is_read_whole():
    texts = [f"token{i}" * 20 for i in range(30_000)]
    data = one_key(ARRAY, struct.pack("<IQ", STRING, len(texts)) + b"".join(text(t.encode()) for t in texts))
    assert header_of(data).get_list("k", str) == texts


def mutated(data, end, rng):
    data = bytearray(data)
    # Counts, lengths and types follow a key, and most other bytes are only a token's text.
    after_keys = [data.index(key.encode()) + len(key) for key in header_of(data).values]
    for _ in range(rng.choice([1, 1, 2, 6])):
        at = rng.choice([rng.randrange(end), rng.choice(after_keys) + rng.randrange(-2, 16)])
        number = numpy.uint64(rng.choice([0, 1, 4, 5, 7, 9, 12, 255, 2**31, 2**64 - 1])).tobytes()
        patch = rng.choice([rng.randbytes(1), number[:1], number[:4], number])
        data[at : at + len(patch)] = patch
    return bytes(data)


def test_no_damage_gives_anything_but_a_result_or_a_clear_error(make):
    folder, rng, outcomes = make(g.folder()), random.Random(0), set()
    path = folder.parent / "model.gguf"
    samples = [g.llama({"tokenizer.chat_template": None}), g.byte_level({"add_bos_token": True})]
    commands = [show, extract, lambda p: verify(folder, p), lambda p: generate(p, onto=p, check=True)]
    for _ in range(int(os.environ.get("TOKMIG_FUZZ_ROUNDS", "60"))):
        data = rng.choice(samples)
        path.write_bytes(mutated(data, header_of(data).end, rng))
        (result,) = check(path)
        assert result.cause != "internal error", result.message
        outcomes.add(result.status)
        for command in commands:
            with suppress(TokmigError):
                command(path)
    assert {"failed", "clean"} <= outcomes
