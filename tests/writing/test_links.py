"""Links and permissions must neither publish a private file nor let one folder's change harm another."""

import stat
from pathlib import Path

import pytest

from migrator import TokmigError, generate, migrate, rename
from tests import folders as f

SECRET = b"# the secret\n"
LEGACY = {f.MAP: {"eos_token": "<e>"}}


def has_secret(*folders):
    return any(b"the secret" in data for folder in folders for data in f.snapshot(Path(folder)).values())


def link(folder, name, target):
    (folder / name).unlink(missing_ok=True)
    (folder / name).symlink_to(target)
    return folder


@pytest.mark.parametrize("name", ["tokenization_x.py", "chat_template.jinja", "dict.txt"])
@pytest.mark.parametrize("target", ["../private/key", ".env"])
@pytest.mark.parametrize("place", ["model", "models--org--name/snapshots/abc"])
def test_a_link_to_a_private_file_is_not_copied_out(name, target, place, make):
    folder = make(f.gpt2(), place)
    f.write(folder, {target: SECRET})
    link(folder, name, target)
    assert "could publish" in migrate(folder, out="copy")[0].message
    with pytest.raises(TokmigError, match="could publish"):
        generate("chatml-small", base=folder)
    assert not has_secret("copy", "build")


def test_a_linked_template_is_not_inlined_into_another_format(make):
    folder = link(make(f.gpt2()), "chat_template.jinja", make({"key": SECRET}) / "key")
    with pytest.raises(TokmigError, match="could publish"):
        generate(folder, targets=["v5"])


def test_a_vocabulary_that_is_shared_with_another_model_is_copied(make):
    folder = link(make(f.gpt2()), f.TOKENIZER, make(f.gpt2()) / f.TOKENIZER)
    assert migrate(folder, out="copy")[0].status == "migrated" and not Path("copy", f.TOKENIZER).is_symlink()


def test_a_link_within_the_tree_is_copied(make):
    shared = make({"words.json": f.gpt2()["vocab.json"]}, "tree/shared")
    link(make(f.gpt2(), "tree/model"), "vocab.json", shared / "words.json")
    assert migrate("tree", out="copy")[0].status == "migrated"


def test_a_copy_or_a_new_file_is_as_private_as_its_source(make):
    folder = make(f.without(f.gpt2(files=LEGACY | {"config.json": {"model_type": "gpt2"}}), f.CONFIG))
    for file in folder.iterdir():
        file.chmod(0o600)
    migrate(folder, out="copy")
    generate("chatml-small", base=folder, out="release")
    assert f.CONFIG in migrate(folder)[0].files
    assert {stat.S_IMODE(file.stat().st_mode) for file in Path().glob("*/*")} == {0o600}


@pytest.mark.parametrize(("linker", "given"), [("tree/b", "tree"), ("tree/far/c", "tree"), ("tree/b", "tree/a")])
def test_prune_keeps_a_file_that_another_folder_links_to(linker, given, make):
    owner = make(f.generic(files=LEGACY), "tree/a")
    sibling = link(make(f.generic(), linker), f.MAP, owner / f.MAP)
    result, *others = migrate(given, prune=True)
    assert [other.status for other in others] == ["migrated"] * (given == "tree")
    assert f.load(sibling / f.MAP) == LEGACY[f.MAP]
    assert result.status == "migrated" and result.notes[-1].startswith(f"kept {f.MAP}: ")


def test_a_shared_config_is_not_changed_where_the_other_folder_would_read_differently(make):
    owner = make(f.generic(files=LEGACY), "tree/a")
    sibling = link(make(f.generic(files={f.MAP: {"eos_token": "<other>"}}), "tree/b"), f.CONFIG, owner / f.CONFIG)
    before = f.snapshot(sibling)
    result = migrate("tree")[0]
    assert f.snapshot(sibling) == before and "would be read differently" in result.message


def test_a_checkpoint_that_links_to_every_file_follows_its_model(make):
    model = make(f.generic(added=["<a>"]))
    (checkpoint := model / "checkpoint").mkdir()
    for name in f.generic():
        link(checkpoint, name, model / name)
    assert rename(model, "<a>", "<b>").status == "renamed"
