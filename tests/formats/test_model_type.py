"""A model with no `type` is of the kind that `tokenizers` takes it for."""

import json

import pytest
from tokenizers import Tokenizer

from migrator import check
from migrator.formats.folder import File
from migrator.formats.tokenizer_json import TokenizerJson
from migrator.readers.pipeline import Pipeline
from tests import folders as f

PREFIX, LONGEST = {"continuing_subword_prefix": "##"}, {"max_input_chars_per_word": 9}


@pytest.mark.parametrize(
    "fields", [{}, PREFIX, LONGEST, PREFIX | LONGEST, {"merges": []}, {"vocab": [["u", 0.0]], "unk_id": 0}], ids=str
)
def test_an_untagged_model_is_read_and_tagged_as_the_library_reads_it(fields, make):
    document = f.tokenizer_json({"vocab": {"u": 0, "a": 1}, "unk_token": "u"} | fields)
    expected = type(Tokenizer.from_str(json.dumps(document)).model).__name__
    folder = make(f.generic(files={f.TOKENIZER: document}))
    file = TokenizerJson(File.at(str(folder / f.TOKENIZER), f.TOKENIZER))
    assert Pipeline.stated_in(file).model["type"] == expected
    check(folder, fix=True, select=["model-type-untagged"])
    assert f.load(folder / f.TOKENIZER)["model"]["type"] == expected
