"""Large files on the Hub are read in parts."""

import json
import random
from pathlib import Path

import gguf
import numpy
import pytest

MEGABYTE = 2**20
DATA = random.Random(0).randbytes(48 * MEGABYTE)
OPEN = """
import sys
from migrator.locations.locate import locate_one
others = locate_one("hf://org/a").open().others
stream = others[sys.argv[1]].open()
"""


@pytest.fixture
def read(run, hub):
    hub.repositories["org/a"] |= {"model.safetensors": DATA, "sub/empty.bin": b""}

    def read(code, name="model.safetensors"):
        return run(name, program=("-c", OPEN + code)).stdout.splitlines()

    return read


def test_only_the_parts_that_are_read_are_fetched(read, hub):
    hub.outages += [("GET .*safetensors", 503)]
    spans = [(0, 8), (8, 300_000), (len(DATA) - 5, 100), (20 * MEGABYTE, 10), (len(DATA) + 9, 1), (3, 2)]
    code = f"print(stream.seek(0, 2))\nfor at, n in {spans}: stream.seek(at); print(stream.read(n).hex())"
    assert read(code) == [str(len(DATA)), *(DATA[at : at + n].hex() for at, n in spans)]
    assert hub.bytes_sent < MEGABYTE


def test_a_long_header_read_in_small_steps_takes_few_requests(read, hub):
    assert read("for _ in range(80_000): last = stream.read(100)\nprint(last.hex())") == [
        DATA[7_999_900:8_000_000].hex()
    ]
    assert sum("safetensors" in request for request in hub.requests) <= 7


def test_a_server_that_ignores_ranges_is_not_read_to_the_end(read, hub):
    hub.serves_ranges = False
    code = "stream.seek(200_000); print(stream.read(4).hex()); print(stream.seek(0, 2))"
    assert read(code) == [DATA[200_000:200_004].hex(), str(len(DATA))]
    assert hub.bytes_sent < len(DATA) / 2


def test_an_empty_file_in_a_subfolder(read):
    assert read("print(stream.seek(0, 2), stream.read(1))", "sub/empty.bin") == ["0 b''"]


def split_gguf():
    """A model in two parts, by file name, with 8 MB of weights in each."""
    writer = gguf.GGUFWriter("m.gguf", "llama", split_max_tensors=1)
    writer.add_tokenizer_model("llama")
    writer.add_token_list(["<unk>", "<s>", "</s>", "<hello>"])
    writer.add_token_types([2, 3, 3, 3])
    for name in ("token_embd.weight", "output.weight"):
        writer.add_tensor(name, numpy.zeros((4, MEGABYTE // 2), "float32"))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return {f"q4/{path.name}": path.read_bytes() for path in Path().glob("m-*.gguf")}


def test_a_gguf_file_is_a_path_and_is_found_in_its_repository(run, hub):
    hub.repositories["org/a"] |= split_gguf()
    assert "<hello>" in run("show", "hf://org/a@dev/q4/m-00002-of-00002.gguf").stdout
    assert hub.bytes_sent < 8 * MEGABYTE

    def found(command):
        return [json.loads(line)["path"] for line in run(command, "hf://org/a", "--json").stdout.splitlines()]

    assert found("check") == ["hf://org/a", "hf://org/a/q4/m-00001-of-00002.gguf"]
    assert found("migrate") == ["hf://org/a"]
