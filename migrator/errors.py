"""Every error that tokmig reports to a user."""

from collections.abc import Collection, Iterable
from itertools import islice

from migrator.wording import quoted


class TokmigError(Exception):
    """Something could not be done. The text gives the place, the cause and the next step."""

    def __init__(self, cause: str, place: str = "", hint: str = "") -> None:
        super().__init__(cause, place, hint)
        self.cause, self.place, self.hint = cause, place, hint

    def __str__(self) -> str:
        text = f"{self.place}: {self.cause}" if self.place else self.cause
        return f"{text}. {self.hint}" if self.hint else text


class Conflict(TokmigError):
    """Loaders read a folder differently, and no config keeps every reading."""


class UnknownIds(TokmigError):
    """Token ids are needed, and nothing states them."""


class HubError(TokmigError):
    """The Hub refused a request or could not be reached."""


class FileError(TokmigError):
    """A file cannot be read as what its name says it is."""


class LfsPointer(FileError):
    """A file is only the pointer that Git LFS leaves in its place."""


class PresetError(TokmigError):
    """A preset is wrong. The place is `file:line:column`."""


class LimitError(TokmigError):
    """Input is past one of the limits in `migrator.limits`."""


class ProofError(TokmigError):
    """The planned files would not mean what they should, so nothing was written."""


class WriteError(TokmigError):
    """A folder could not be changed, and is as it was."""


def from_os_error(error: OSError) -> TokmigError:
    return FileError(error.strerror or str(error), str(error.filename or ""))


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A hint that names the closest choice, if one is close."""
    import difflib

    close = difflib.get_close_matches(
        word[:100], [choice for choice in islice(choices, 2000) if len(choice) < 100], n=1
    )
    return f"Did you mean {quoted(close[0])}?" if close else ""


def suggest(word: str, choices: Collection[str]) -> str:
    """A hint that names the closest choice, or those that hold the word, or else all of them."""
    likely = [choice for choice in choices if word in choice] or choices
    return did_you_mean(word, choices) or f"Choose from: {', '.join(sorted(likely))}"
