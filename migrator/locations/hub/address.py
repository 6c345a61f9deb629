"""What an hf:// path names. This module does not import the Hub's client, which is slow to load."""

import re
from typing import NamedTuple, Self
from urllib.parse import unquote

HUB = "hf://"

_REPOSITORY_TYPES = {"models": "model", "datasets": "dataset", "spaces": "space"}
# The only revisions that the Hub writes with a bare slash.
_SPECIAL_REVISION = re.compile(r"refs/(pr/\d+|convert/[\w.-]+)(?=/|$)")


class Address(NamedTuple):
    """`inside` is a folder or a file of the repository."""

    repository: str
    inside: str = ""
    revision: str | None = None
    repository_type: str = "model"

    @classmethod
    def parse(cls, path: str, whole_revision: bool = False) -> Self:
        """Reads the Hub's hf://[models/]org/name[@revision][/folder], and also hf://org/name/folder@revision.

        With `whole_revision`, all that follows the @ is the revision, as in hf://org/name@feature/x.
        """
        before, _, after = path.removeprefix(HUB).partition("@")
        parts = before.strip("/").split("/")
        repository_type = _REPOSITORY_TYPES[parts.pop(0)] if parts[0] in _REPOSITORY_TYPES and parts[1:] else "model"
        if whole_revision:
            revision = after.rstrip("/")
        else:
            revision = special[0] if (special := _SPECIAL_REVISION.match(after)) else after.partition("/")[0]
        inside = [*parts[2:], *after.removeprefix(revision).split("/")]
        return cls("/".join(parts[:2]), "/".join(filter(None, inside)), unquote(revision) or None, repository_type)

    def __str__(self) -> str:
        prefix = "" if self.repository_type == "model" else f"{self.repository_type}s/"
        path = f"{HUB}{prefix}{self.repository}/{self.inside}".rstrip("/")
        if self.revision is None:
            return path
        is_special = _SPECIAL_REVISION.fullmatch(self.revision)
        return f"{path}@{self.revision if is_special else self.revision.replace('%', '%25').replace('/', '%2F')}"


def hub_note(place: str) -> str:
    """For a command that edits in place, and was given a repository."""
    return f"nothing on the Hub is changed. To get a copy to work on, run `tokmig migrate {place} --out DIR`"
