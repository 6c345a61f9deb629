"""`add_bos_token` and `add_eos_token` in a preset."""

from pathlib import Path

import pytest

from migrator import TokmigError, generate
from tests import folders as f


@pytest.mark.parametrize("role", ["bos", "eos"])
@pytest.mark.parametrize("config", [{}, {"add_bos_token": False, "add_eos_token": False}])
def test_a_token_cannot_be_added_for_a_role_that_has_none(role, config, make, preset):
    base = make(f.generic({"unk_token": "<|endoftext|>", **config}))
    with pytest.raises(TokmigError, match=f"`add_{role}_token` is true, but there is no {role} token"):
        generate(preset(f"config: {{add_{role}_token: true}}"), base=base)
    assert not Path("build").exists()
    out = generate(preset(f"config: {{add_{role}_token: true}}\nroles: {{{role}: '<a>'}}"), base=base).path
    assert f.load(Path(out, f.CONFIG))[f"add_{role}_token"] is True


def test_a_role_that_is_added_to_each_text_cannot_be_taken_away(make, preset):
    base = make(f.llama({"add_bos_token": True}))
    with pytest.raises(TokmigError, match="there is no bos token"):
        generate(preset("config: {add_bos_token: true, bos_token: null}"), base=base)


def test_a_class_that_ignores_the_flag_in_every_version_gets_one_note(make, preset):
    base = make({f.CONFIG: {"tokenizer_class": "ByT5Tokenizer", "extra_ids": 0}})
    notes = generate(preset("config: {add_eos_token: false}"), base=base).notes
    assert len([note for note in notes if "adds its own automatic" in note]) == 1
