"""Weights on the Hub: checked by range request, and downloaded only to be grown."""

from pathlib import Path

from migrator.limits import MEGABYTE
from tests import folders as f
from tests.rules.cases import chat
from tests.weights import models as m


def test_shapes_and_rows_are_checked_without_downloading_the_weights(run, hub, make):
    named = m.with_rows(m.tensors(262), m.EMBED, 260, 0) | {"model.layers.0.mlp.weight": m.random(4 * MEGABYTE)}
    hub.repositories["org/a"] = f.snapshot(make(chat(files=m.model(named, vocab_size=263))))
    said = run("check", "hf://org/a", "--json").stdout
    assert "the weights have 262 rows" in said and "`<|s|>`, whose row was never trained" in said
    assert hub.bytes_sent < 2 * MEGABYTE


def test_an_adapter_is_held_against_its_base_on_the_hub(run, hub, make):
    hub.repositories["org/a"] = f.snapshot(make(f.generic(files=m.sharded(m.tensors()))))
    hub.repositories["org/done"] = f.snapshot(make(chat(files=m.adapter(262, base="org/a"))))
    assert "262 rows and its base, `org/a`, has 260" in run("check", "hf://org/done", "--json").stdout


def test_a_model_is_grown_with_the_modules_below_it(run, hub, make, preset):
    modules = {"modules.json": [{"path": "1_Pooling"}], "1_Pooling/config.json": {}, "onnx/model.onnx": "x"}
    hub.repositories["org/a"] = f.snapshot(make(f.generic(files=m.sharded(m.tensors()) | modules)))
    done = run("generate", preset("tokens: ['<a>']"), "--base", "hf://org/a", "--weights", "--out", "out")
    assert done.returncode == 0, done.stderr
    assert len(m.read(Path("out"))[m.HEAD]) == 261
    assert Path("out/1_Pooling/config.json").exists() and not Path("out/onnx").exists()
