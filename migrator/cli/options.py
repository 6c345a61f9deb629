"""Arguments and options that several commands share.

Paths are plain strings: one may be hf://org/name, and a missing one must not stop a batch.
"""

from collections.abc import Callable
from typing import Annotated

from typer import Argument, Option

Path = Annotated[str, Argument(metavar="PATH", help="A tokenizer folder, one of its files, or hf://org/name.")]
Paths = Annotated[
    list[str], Argument(metavar="PATH", help="Tokenizer folders, trees of them, hf://org/name or 'hf://org/*'.")
]
Force = Annotated[bool, Option("--force", help="Replace files that differ.")]
Check = Annotated[bool, Option("--check", help="Write nothing; exit 1 if something would change.")]
Diff = Annotated[bool, Option("--diff", "--dry-run", help="Write nothing; print the changes as a diff.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object a line.")]
Report = Annotated[str | None, Option(metavar="FILE.md", help="Also write the results here, for a review.")]
Jobs = Annotated[int | None, Option(min=1, max=512, metavar="N", help="Processes to use. Default: one a core.")]


def split_names(values: list[str] | None) -> list[str]:
    """The names given to an option that may be repeated, or hold commas."""
    return [name.strip() for value in values or () for name in value.split(",")]


def completer(kind: str) -> Callable[[], list[tuple[str, str]]]:
    """Completes the names that `tokmig list KIND` prints."""

    def complete() -> list[tuple[str, str]]:
        from migrator.commands.listing import listing

        return [(row["name"], row["summary"]) for row in listing(kind)]

    return complete
