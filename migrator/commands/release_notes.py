"""`tokmig verify --format markdown`."""

from migrator.commands.verify import compare
from migrator.locations.locate import PathLike


def release_notes(a: PathLike, b: PathLike, *, base: PathLike | None = None) -> str:
    """What changed from `a` to `b`, as Markdown."""
    return compare(a, b, base=base).markdown()
