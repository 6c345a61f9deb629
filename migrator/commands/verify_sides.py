"""What the two paths given to `verify` stand for: tokenizers, presets, or trees to pair up."""

import os

from migrator.errors import TokmigError
from migrator.formats.folder import Folder
from migrator.locations.locate import locate, locate_one
from migrator.locations.location import Location
from migrator.preset.source import open_source, preset_path

Tree = dict[str, Location]


def located(*paths: str) -> dict[str, Tree]:
    """The tokenizers under each path that is not a preset."""
    return {path: {found.relative: found for found in locate(path)} for path in paths if not preset_path(path)}


def are_trees(old: Tree, new: Tree) -> bool:
    """A tokenizer with checkpoints under it stands for itself, unless the other side has several too."""
    several = [len(tree) > 1 for tree in (old, new)]
    return all(several) if "" in old or "" in new else any(several)


def folders(a: str, b: str, found: dict[str, Tree], base: str | None, notes: list[str]) -> tuple[Folder, Folder]:
    """A preset stands for what `generate` makes of it."""
    locations = {path: _only_one(path, tree) for path, tree in found.items()}
    if base is not None and a in locations and b in locations:
        raise TokmigError("`--base` is for a preset, and neither side is one", base)
    if len(locations) == 2:
        _refuse_files_of_one_folder(a, b, locations[a], locations[b])
    opened = {path: location.open_any() for path, location in locations.items()}
    for path, other in ((a, b), (b, a)):
        if path not in opened:
            borrows = base is None and other in locations and _needs_base(path, opened[other])
            notes += [f"{path} names no base, so it was applied to {other}"] if borrows else []
            opened[path] = _generated(path, other if borrows else base)
    return opened[a], opened[b]


def _only_one(path: str, tree: Tree) -> Location:
    return next(iter(tree.values())) if "" in tree or len(tree) == 1 else locate_one(path)  # which says what is wrong


def _refuse_files_of_one_folder(a: str, b: str, first: Location, second: Location) -> None:
    """Each would stand for the folder, which is equivalent to itself whatever the two files hold."""
    if first == second and os.path.isfile(a) and os.path.isfile(b) and not os.path.samefile(a, b):
        cause = f"{os.path.basename(a)} and {os.path.basename(b)} both stand for this folder"
        raise TokmigError(cause, first.place, "Put each in a folder of its own")


def _needs_base(preset: str, other: Folder) -> bool:
    from migrator.preset import layers
    from migrator.readers.transformers.reader import read_best

    has_base = layers.last_with(layers.load(preset_path(preset) or preset), "base")
    return not has_base and bool(other.files) and read_best(other).knows_vocabulary


def _generated(preset: str, base: str | None) -> Folder:
    from migrator.targets import unified

    return Folder(preset, {}).with_changes(unified.build(open_source(preset, base)).files)
