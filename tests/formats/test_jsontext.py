import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from migrator import migrate
from migrator.formats import jsontext
from tests import folders as f

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)
OBJECTS = st.dictionaries(st.text(max_size=3), VALUES, max_size=4)


@settings(derandomize=True, database=None, deadline=None)
@given(OBJECTS, OBJECTS, st.sampled_from([None, 0, 2, "\t"]), st.booleans())
def test_an_edited_text_holds_the_new_value(old, more, indent, escape):
    text = json.dumps(old, indent=indent, ensure_ascii=escape)
    assert json.loads(jsontext.edited(text, old, old | more)) == old | more


def test_an_edit_keeps_the_style_of_the_rest():
    text = '{\r\n\t"z": 1.0E30,\r\n\t"a": [1,2],\r\n\t"n": Infinity\r\n}'
    old = json.loads(text)
    assert jsontext.edited(text, old, old | {"new": ["é"]}) == text[:-3] + ',\r\n\t"new": [\r\n\t\t"é"\r\n\t]\r\n}'


FILES = f.gpt2(files={f.MAP: {"pad_token": "<é>", "eos_token": "<|endoftext|>"}, f.ADDED: {"<x>": 260, "<y>": 261}})
FILES["config.json"] = {"model_type": "gpt2", "vocab_size": 263}
JSON_NAMES = [f.CONFIG, f.MAP, f.ADDED, f.TOKENIZER, "vocab.json", "config.json"]
SAVED_OTHERWISE = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "blank lines": lambda text: f"\n\n{text}\n\n".encode(),
}
BROKEN = {
    "duplicate key": lambda text: text.replace("{\n", '{\n  "k": 1,\n  "k": 1,\n', 1),
    "trailing comma": lambda text: text.rstrip()[:-1].rstrip() + ",\n}",
    "is empty": lambda text: "",
    "cut off": lambda text: text[: len(text) // 2],
    "HTML page": lambda text: "<!DOCTYPE html>\n<html><body>Not found</body></html>",
}


@pytest.mark.parametrize("how", SAVED_OTHERWISE)
@pytest.mark.parametrize("name", JSON_NAMES)
def test_a_file_saved_otherwise_gives_the_same_config(name, how, make):
    clean, other = make(FILES), make(FILES, "é and space")
    (other / name).write_bytes(SAVED_OTHERWISE[how]((other / name).read_text("utf-8")))
    assert [result.status for result in migrate([clean, other])] == ["migrated"] * 2
    assert json.loads((other / f.CONFIG).read_text("utf-8")) == f.load(clean / f.CONFIG)


@pytest.mark.parametrize("cause", BROKEN)
@pytest.mark.parametrize("name", JSON_NAMES)
def test_a_broken_file_is_named_with_line_and_cause(name, cause, make):
    folder = make(FILES)
    (folder / name).write_text(BROKEN[cause]((folder / name).read_text("utf-8")), "utf-8")
    before = f.snapshot(folder)
    (result,) = migrate(folder)
    assert result.status == "failed" and cause in result.message
    assert result.message.removeprefix(f"{folder / name}:")[0].isdigit()
    assert f.snapshot(folder) == before
