"""Each limit has its own row in docs/limits.md, and that row states its value."""

import re
from pathlib import Path

from migrator import limits

PAGE = (Path(__file__).parent.parent / "docs/limits.md").read_text("utf-8")
UNITS = {"MB": limits.MEGABYTE, "ms": 0.001}
# How each limit's row starts.
ROWS = {
    "PRESET_BYTES": "A preset file",
    "CONFIG_BYTES": "A config",
    "VOCABULARY_BYTES": "A vocabulary file",
    "TOKENS": "Tokens in a preset",
    "TRAINED_TOKENS": "Tokens in a rank file",
    "TOKEN_CHARACTERS": "One token",
    "ALL_TOKEN_CHARACTERS": "All the tokens",
    "HIGHEST_ID": "An id",
    "PATTERN_CHARACTERS": "`split_pattern`",
    "NESTING": "Nesting",
    "ALIASED_VALUES": "Values repeated",
    "EXTENDS_DEPTH": "`extends`",
    "CHAT_TEMPLATES": "Named chat templates",
    "TEMPLATE_OUTPUT_CHARACTERS": "A template's output",
    "TEMPLATE_SECONDS": "A template's CPU time",
    "TEMPLATE_SECONDS_PER_TOKEN": "Further CPU time",
    "TEMPLATE_MEMORY_BYTES": "A template's memory",
    "SAFETENSORS_HEADER_BYTES": "A safetensors header",
    "GGUF_HEADER_BYTES": "A GGUF header",
    "GGUF_TEXT_BYTES": "One text in a GGUF header",
    "GGUF_ENTRIES": "Keys in a GGUF header",
    "GGUF_ITEMS": "Items in all the lists",
}
TABLE = dict(re.findall(r"^\| (.+) \| (\d.*) \|$", PAGE.partition("\n## ")[0], re.MULTILINE))


def value_of(text):
    number, unit, *_ = *text.split(), ""
    return float(number.replace(",", "")) * UNITS.get(unit, 1)


def stated(start):
    (text,) = (text for what, text in TABLE.items() if what.startswith(start))
    return value_of(text)


def test_the_page_states_the_value_of_each_limit():
    in_page = {name: stated(start) for name, start in ROWS.items()}
    in_page["JOURNAL_BYTES"] = value_of(re.search(r"undo journal.* past (\S+ MB)", PAGE)[1])
    assert in_page == {name: value for name, value in vars(limits).items() if name.isupper() and name != "MEGABYTE"}


def test_the_page_states_no_other_limit():
    assert len(TABLE) == len(ROWS)
