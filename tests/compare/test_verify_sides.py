"""`verify` on presets and trees, and its release notes."""

import pytest

from migrator import TokmigError, generate, migrate, verify
from migrator.commands.release_notes import release_notes
from tests import folders as f

BASE = f.generic(
    {"eos_token": "<a>", "chat_template": "one\ntwo", "model_input_names": ["input_ids", "attention_mask"]},
    ["<a>", "<|reserved_0|>", "<|reserved_1|>", "<|reserved_2|>", "<|reserved_3|>"],
)


def with_rows(rows):
    return BASE | {"config.json": {"model_type": "llama", "vocab_size": rows, "eos_token_id": 260}}


def test_a_preset_stands_for_its_release(make, preset):
    base, path = make(BASE, "base"), preset("base: base\ntokens: ['<b>']")
    assert verify(path, generate(path).path).status == "equivalent"
    assert "`<b>`: no added token became id 265" in verify(base, path).differences


def test_a_preset_with_no_base_is_applied_to_the_other_side(make, preset):
    base, path = make(BASE), preset("tokens: ['<b>']")
    result = verify(base, path, compatible=True)
    assert result.status == "compatible" and "names no base" in result.notes[0]
    assert verify(path, preset("tokens: ['<c>']", "other.yaml"), base=base).status == "different"


def test_two_trees_are_paired_by_path(make, tmp_path):
    for name in ("a", "b", "deep/c"):
        make(BASE, f"old/{name}")
    migrate("old", out="new")
    assert (verify("old", "new").status, verify("old", "new").message) == ("equivalent", "3 folders compared")
    make({"chat_template.jinja": "other"}, "new/b")
    (tmp_path / "new/deep/c").rename(tmp_path / "new/d")
    lines = verify("old", "new").differences
    assert lines[0].startswith("b: chat_template") and lines[1:] == [
        "deep/c: only in the first",
        "d: only in the second",
    ]
    assert "## Tokenizer changes in `b`" in release_notes("old", "new")


def test_an_unreadable_folder_fails_the_trees_but_hides_no_other_difference(make):
    for name in ("old/a", "old/b"):
        make(BASE, name)
    make(BASE | {f.CONFIG: "{"}, "new/a")
    make(BASE | {"chat_template.jinja": "other"}, "new/b")
    result = verify("old", "new")
    assert result.failed and "new/a" in result.message and result.differences[0].startswith("b: ")


def test_two_files_of_one_folder_are_not_called_equivalent(make):
    folder = make(f.gpt2(files={"vocab_new.json": {"a": 0}}))
    with pytest.raises(TokmigError, match="both stand for this folder"):
        verify(folder / "vocab.json", folder / "vocab_new.json")


def test_what_is_only_about_the_model_does_not_count(make):
    tuned = with_rows(999) | {"generation_config.json": {"eos_token_id": [260], "temperature": 0.5}}
    assert verify(make(with_rows(300)), make(tuned)).differences == []
    assert verify(make(with_rows(300)), make(BASE)).notes == ["only the first has a model's config"]


def test_release_notes(make, preset):
    path = preset("""
rename: {'<|reserved_<0..2>|>': '<tool_<1..3>>', '<|reserved_3|>': '<x>'}
tokens: ['<loc_<0..99>>']
roles: {eos: '<x>'}
chat_template: "one\\n```{{ 2 }}"
config: {padding_side: left}
""")
    assert release_notes(make(with_rows(265)), path) == NOTES


NOTES = """## Tokenizer changes

- Every existing id keeps its meaning.
- **The embeddings must grow** from 265 to 365 rows.

### Added tokens

- `<loc_0>` to `<loc_99>` (ids 265-364, 100 tokens, special)

### Renamed tokens

- `<|reserved_0|>` to `<|reserved_2|>` are now `<tool_1>` to `<tool_3>` (ids 261-263)
- `<|reserved_3|>` is now `<x>` (id 264)

### Roles

- eos: `<x>` (id 264), was `<a>` (id 260)

### Stop tokens

- now stops at `<x>` (id 264)

### Chat template

````diff
--- default (before)
+++ default (after)
@@ -1,2 +1,2 @@
 one
-two
+```{{ 2 }}
````

### Other changes

- padding_side: right became left
- config.json: eos_token_id: 260 became 264
"""


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (with_rows(300), "The embeddings need not grow: the model's 300 rows have room for all 266 ids."),
        (BASE, "must grow** from 265 to 266 rows, unless the model has spare rows."),
    ],
)
def test_the_notes_say_whether_embeddings_must_grow(files, words, make, preset):
    assert words in release_notes(make(files), preset("tokens: ['<b>']"))


def test_the_notes_warn_of_ids_that_moved(make):
    notes = release_notes(make(f.generic(added=["<a>", "<b>"])), make(f.generic(added=["<b>"])))
    for words in ("**Not compatible:** 2 ids", "`<b>`: from id 261 to id 260", "Removed tokens\n\n- `<a>` (id 260)"):
        assert words in notes
