"""A release drops `token_type_ids` for a model whose `generate` would raise on them."""

from pathlib import Path

import pytest

from migrator import generate
from tests import folders as f


@pytest.mark.parametrize(
    ("model", "files", "is_dropped"),
    [
        ({"architectures": ["LlamaForCausalLM"]}, {}, True),
        ({"architectures": ["MarianMTModel"]}, {}, True),
        ({"architectures": ["OwnModel"], "auto_map": {"AutoModelForCausalLM": "own.OwnModel"}}, {}, True),
        ({"architectures": ["OwnModel"]}, {"generation_config.json": {}}, True),
        ({"architectures": ["BertModel"]}, {}, False),
        ({"architectures": ["BertForMaskedLM"], "type_vocab_size": 2}, {"generation_config.json": {}}, False),
    ],
    ids=str,
)
def test_token_type_ids_are_dropped_for_a_model_that_generates(model, files, is_dropped, make, preset):
    out = generate(preset("tokens: ['<a>']"), base=make(f.generic(files={"config.json": model} | files))).path
    inputs = f.load(Path(out, f.CONFIG)).get("model_input_names")
    assert (inputs == ["input_ids", "attention_mask"]) == is_dropped
