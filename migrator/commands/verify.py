"""`tokmig verify`."""

import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial

from migrator.commands import verify_sides
from migrator.compare import real_loaders
from migrator.compare.equivalence import Outcome, differences_between
from migrator.errors import TokmigError
from migrator.formats.folder import Folder
from migrator.formats.gguf.folder import GgufFolder
from migrator.locations.locate import PathLike
from migrator.locations.location import Location
from migrator.readers.transformers.real import RealLoader
from migrator.results import Result
from migrator.wording import counted

# A tree's folders are opened again when needed: what is parsed from all of them would not fit in memory.
Opener = Callable[[], tuple[Folder, Folder]]


@dataclass
class Comparison:
    """`compatible` and `loaders` are the options. The rest gathers what is found, pair by pair."""

    result: Result
    compatible: bool
    loaders: Sequence[RealLoader]
    # By path under the two trees, or under "" for two tokenizers: a way to open them, for the release notes.
    pairs: dict[str, Opener] = field(default_factory=dict)
    unpaired: list[str] = field(default_factory=list)

    def add(self, opener: Opener, relative: str = "") -> None:
        old, new = opener()
        if self.loaders and _has_gguf(old, new):
            raise TokmigError("`--loader` asks transformers, and cannot be used with a GGUF file")
        differences, notes = _differences(old, new, self.compatible)
        for real in self.loaders:
            differences += real_loaders.ask(real, (old, new), self.compatible, notes)
        prefix = f"{relative}: " if relative else ""
        self.result.differences += [f"{prefix}{difference}" for difference in differences]
        self.result.notes += [prefix + note for note in notes]
        if differences or self.compatible:
            self.pairs[relative] = opener

    def add_trees(self, old: verify_sides.Tree, new: verify_sides.Tree) -> None:
        shared, failures = [relative for relative in old if relative in new], []
        for relative in shared:
            try:
                self.add(partial(_open_both, old[relative], new[relative]), relative or os.curdir)
            except (TokmigError, OSError) as error:
                failures.append(Result.of_error(new[relative].place, error))
        for side, tree in (("first", old), ("second", new)):
            lines = [f"{relative or os.curdir}: only in the {side}" for relative in tree if relative not in shared]
            # Under a model's own tokenizer, the others are checkpoints, which come and go.
            is_allowed = "" in shared or (self.compatible and tree is new)
            (self.result.notes if is_allowed else self.result.differences).extend(lines)
            self.unpaired += lines
        self.result.message = f"{counted(len(shared), 'folder')} compared"
        if failures:
            self.result.status, self.result.cause = "failed", failures[0].cause
            self.result.message = "; ".join(failure.message for failure in failures)

    def markdown(self) -> str:
        """The differences as release notes. With `compatible` too, they tell all that changed."""
        from migrator.commands import verify_markdown

        if self.result.failed:
            raise TokmigError(self.result.message)
        sections = []
        for relative, opener in self.pairs.items():
            old, new = opener()
            if differences := _differences(old, new, compatible=False)[0]:
                sections.append(verify_markdown.section(old, new, differences, relative))
        return verify_markdown.document(sections, self.unpaired)


def _open_both(old: Location, new: Location) -> tuple[Folder, Folder]:
    return old.open_any(), new.open_any()


def _has_gguf(*folders: Folder) -> bool:
    return any(isinstance(folder, GgufFolder) for folder in folders)


def _differences(old: Folder, new: Folder, compatible: bool) -> Outcome:
    if not _has_gguf(old, new):
        return differences_between(old, new, compatible)
    from migrator.compare.gguf import compare_with_gguf

    return compare_with_gguf(old, new, compatible)


def compare(
    a: PathLike, b: PathLike, *, compatible: bool = False, loaders: Sequence[str] = (), base: PathLike | None = None
) -> Comparison:
    a, b = os.fspath(a), os.fspath(b)
    result = Result(b, "")
    with ExitStack() as stack:
        comparison = Comparison(result, compatible, [stack.enter_context(RealLoader(name)) for name in loaders])
        found = verify_sides.located(a, b)
        if base is None and a in found and b in found and verify_sides.are_trees(found[a], found[b]):
            comparison.add_trees(found[a], found[b])
        else:
            folders = verify_sides.folders(a, b, found, None if base is None else os.fspath(base), result.notes)
            comparison.add(lambda: folders)
    agreed, disagreed = ("compatible", "incompatible") if compatible else ("equivalent", "different")
    result.status = result.status or (disagreed if result.differences else agreed)
    return comparison


def verify(
    a: PathLike, b: PathLike, *, compatible: bool = False, loaders: Sequence[str] = (), base: PathLike | None = None
) -> Result:
    """Compares `b` with `a`: tokenizers, presets or trees. `loaders` are real transformers versions to ask as well."""
    return compare(a, b, compatible=compatible, loaders=loaders, base=base).result
