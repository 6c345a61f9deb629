"""What a command reports: one result for each folder."""

from typing import Literal, Self

from msgspec import Struct

from migrator import errors

Severity = Literal["error", "warning", "advice"]
# "yes": `--fix` mends it. "ask": only with `--select` too.
FixMode = Literal["yes", "ask", "no"]

_CAUSES: dict[type[Exception], str] = {
    errors.Conflict: "loaders disagree",
    errors.UnknownIds: "ids unknown",
    errors.FileError: "unreadable file",
    errors.LfsPointer: "unreadable file",
    errors.PresetError: "bad preset",
    errors.LimitError: "past a limit",
    errors.ProofError: "proof failed",
    errors.WriteError: "cannot write",
    errors.HubError: "Hub error",
}


# How a reader's ids and text compare with the reference's.
Agreement = Literal["same", "differs", "fails"]


class Example(Struct, frozen=True):
    """A short text, and by reader the ids that it gives."""

    text: str
    ids: dict[str, list[int]]


class Finding(Struct, frozen=True):
    """`message` is the whole text: `cause` (what the files say), `harm` (who is hurt) and `advice` (the next step)."""

    rule: str
    severity: Severity
    file: str
    message: str
    fix: FixMode = "no"
    example: Example | None = None
    cause: str = ""
    harm: str = ""
    advice: str = ""


class Result(Struct, omit_defaults=True):
    """`files` were written or, where `preview` is set, would be. `cause` is a failure's kind, in a few words."""

    path: str
    status: str
    message: str = ""
    cause: str = ""
    notes: list[str] = []
    files: list[str] = []
    preview: bool = False
    diff: str = ""
    # migrate
    proved: list[str] = []
    unpinned: list[str] = []
    pull_request: str = ""
    # migrate and check
    portable: bool | None = None
    readers: dict[str, Agreement] = {}
    # extract
    preset: str = ""
    # verify
    differences: list[str] = []
    # check and generate
    findings: list[Finding] | None = None
    fixed: list[Finding] = []

    @property
    def failed(self) -> bool:
        return self.status in ("failed", "conflict")

    def fail(self, error: Exception) -> None:
        failure = self.of_error(self.path, error)
        self.status, self.message, self.cause = failure.status, failure.message, failure.cause

    @classmethod
    def of_error(cls, path: str, error: Exception) -> Self:
        if isinstance(error, OSError):
            error = errors.from_os_error(error)
        if not isinstance(error, errors.TokmigError):
            message = f"{path}: tokmig could not handle this ({type(error).__name__}: {error}). Please report it"
            return cls(path, "failed", message, "internal error")
        status = "conflict" if isinstance(error, errors.Conflict) else "failed"
        return cls(path, status, str(error), _CAUSES.get(type(error), "not possible"))
