"""Safetensors files as they arrive broken, and what the rules make of weights beyond their cases."""

import json

import pytest

import migrator
from migrator import limits
from migrator.errors import TokmigError
from migrator.formats.folder import Folder
from migrator.formats.safetensors_checkpoint import model_checkpoint
from tests import folders as f
from tests.rules.cases import chat
from tests.weights import models as m

GOOD = m.model()[m.WEIGHTS]


def with_header(header, data=b""):
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    return len(text).to_bytes(8, "little") + text + data


def one_tensor(shape, offsets):
    return with_header({"a": {"dtype": "F32", "shape": shape, "data_offsets": offsets}}, bytes(8))


@pytest.mark.parametrize(
    "files, words",
    [
        ({m.WEIGHTS: b""}, "is empty"),
        ({m.WEIGHTS: GOOD[:5]}, "is cut off"),
        ({m.WEIGHTS: GOOD[:40]}, "cut off inside its header"),
        ({m.WEIGHTS: GOOD[:-1]}, f"of its {len(GOOD):,} bytes"),
        ({m.WEIGHTS: GOOD + b"xx"}, "2 bytes after its last tensor"),
        ({m.WEIGHTS: "<!DOCTYPE html><html></html>"}, "not a safetensors file"),
        ({m.WEIGHTS: with_header(b'{"a": ')}, "damaged"),
        ({m.WEIGHTS: with_header(b'{"\xff": 1}')}, "damaged"),
        ({m.WEIGHTS: one_tensor([-2], [0, 8])}, "damaged"),
        ({m.WEIGHTS: one_tensor([3], [0, 8])}, "offsets of `a` do not fit"),
        ({m.WEIGHTS: one_tensor([1], [4, 8])}, "offsets of `a` do not fit"),
        ({m.WEIGHTS: (limits.SAFETENSORS_HEADER_BYTES + 1).to_bytes(8, "little") + b"{}"}, "over the limit of 100 MB"),
        ({m.INDEX: {"weight_map": []}}, "must give a file for each tensor"),
        ({m.INDEX: {"weight_map": {"a": "../elsewhere.safetensors"}}}, "which the folder lacks"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_is_named_with_its_fault(make, files, words):
    with pytest.raises(TokmigError) as caught:
        _ = model_checkpoint(Folder.at(str(make(files)))).tensors
    assert words in caught.value.cause and caught.value.place.endswith(next(iter(files)))


def past(folder):
    (result,) = migrator.check(folder, select=["id-past-embedding", "vocab-size-mismatch"])
    return [(finding.severity, finding.fix) for finding in result.findings]


def test_a_placeholder_with_a_row_past_vocab_size_is_no_fault(make):
    files = m.model(m.tensors() | {m.EMBED: m.random(268, m.WIDTH)}, vocab_size=260)
    assert past(make(f.generic(added=["<|image|>"], files=files))) == []
    config = {"image_token_index": 260, "text_config": {"vocab_size": 260}}
    assert past(make(f.generic(added=["<|image|>"], files={"config.json": config}))) == []


def test_sharded_weights_count_where_the_config_omits_its_size(make):
    files = m.sharded(m.tensors()) | {"config.json": {"model_type": "llava", "text_config": {}}}
    assert past(make(f.generic(added=["<a>"], files=files))) == [("error", "ask")]


@pytest.mark.parametrize(
    "config, settings",
    [
        ({"pad_token": "<x>"}, {}),
        ({"chat_template": "{% if documents and false %}<x>{% endif %}"}, {}),
        ({}, {"eos_token_id": [1, 262]}),
        ({}, {"decoder_start_token_id": 262}),
    ],
)
def test_a_token_that_something_uses_is_no_stray(make, config, settings):
    files = m.model(m.tensors(262), **settings)
    assert past(make(chat(config, files, tokens=["<|s|>", "<|e|>", "<x>"]))) == [("error", "no")]


def test_a_stray_before_a_used_token_stays_so_that_no_id_moves(make):
    folder = make(chat(files=m.model(), tokens=["<x>", "<|s|>", "<|e|>", "<y>"]))
    migrator.check(folder, fix=True, select=["id-past-embedding"])
    assert f.ids_in(f.load(folder / f.CONFIG)) == {"<x>": 260, "<|s|>": 261, "<|e|>": 262}


def test_an_adapter_s_tokens_are_held_against_its_own_rows(make):
    assert past(make(chat(files=m.adapter(261)))) == [("error", "no")]
    assert past(make(chat(files=m.adapter(262)))) == []
