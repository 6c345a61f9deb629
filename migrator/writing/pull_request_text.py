"""The title and text of a pull request, for a reviewer who has never heard of tokmig."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from migrator import markdown
from migrator.formats.folder import FileChanges
from migrator.results import Result
from migrator.wording import some

# Later runs find earlier pull requests by these titles, and by the paths in their text.
PLAIN_TITLE = "Migrate the tokenizer config with tokmig"
PORTABLE_TITLE = "Make the tokenizer portable with tokmig"

_PLAIN = (
    "This puts the special tokens in one `tokenizer_config.json`, with their ids and flags in `added_tokens_decoder`."
)
_PORTABLE = (
    "This aims to make every supported transformers version, and servers that read only `tokenizer.json`, give the "
    "same ids and text. **A reader that disagreed before may now give other ids or text.** Each folder's outcome, "
    "and what changes for whom, is listed below."
)


class ChangedFolder(NamedTuple):
    """`changes` go by the path from the repository's root."""

    result: Result
    changes: FileChanges


def title(commit: str, portable: bool) -> str:
    return f"{PORTABLE_TITLE if portable else PLAIN_TITLE} (from {commit[:7]})"


def description(folders: Sequence[ChangedFolder], commit: str, portable: bool) -> str:
    lines = [_PORTABLE if portable else _PLAIN, "", "## Changes", ""]
    for folder in folders:
        for path, data in folder.changes.items():
            lines.append(f"- {'Removes' if data is None else 'Writes'} {markdown.code(path)}")
    proof = (
        "tokmig read the new files back with its model of each transformers version, and compared them with commit "
        f"{markdown.code(commit)}: ids, roles, flags, special lists, settings and chat template."
    )
    lines += ["", "## Proof", "", proof, ""]
    for folder in folders:
        lines.append(f"- {markdown.code(folder.result.path)}: {'; '.join(_outcome(folder.result, portable))}")
        lines += [f"  - {markdown.text(note)}" for note in folder.result.notes]
    return "\n".join(lines) + "\n"


def overlaps(earlier_text: str, folder: ChangedFolder) -> bool:
    """Whether an earlier pull request changes one of the folder's files. If its list was edited away, it may."""
    listed = set(re.findall(r"^- (?:Writes|Removes) (.+?)\r?$", earlier_text, re.MULTILINE))
    return not listed or any(markdown.code(path) in listed for path in folder.changes)


def _outcome(result: Result, portable: bool) -> Iterator[str]:
    if result.proved:
        yield f"no change for transformers {some(result.proved)}"
    elif not portable:
        yield "no loader read it before"
    if portable:
        yield "now portable" if result.portable else "still not portable"
    for agreement, words in (("differs", "other ids or text in"), ("fails", "does not load in")):
        if readers := [reader for reader, found in result.readers.items() if found == agreement]:
            yield f"{words} {some(readers)}"
