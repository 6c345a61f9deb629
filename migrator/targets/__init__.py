"""The formats that `generate` writes. Each is one module here with a `build` function."""

from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from types import ModuleType

from migrator.compare.portability import Verdict
from migrator.compare.proof import Edit
from migrator.edits.release.model_ids import ModelNotes
from migrator.errors import TokmigError, UnknownIds, suggest
from migrator.formats.large_file import StreamedFile
from migrator.preset.source import TARGET_NAMES, Source
from migrator.wording import quoted, some_tokens

NAMES = TARGET_NAMES


@dataclass
class Output:
    """`notes` say what the format cannot carry."""

    files: dict[str, bytes]
    notes: list[str] = field(default_factory=list)
    # The proved edit of the base that gave these files, where they are a whole tokenizer.
    release: Edit | None = None
    # Weights and GGUF files.
    streamed: dict[str, StreamedFile] = field(default_factory=dict)
    # For a release that changes its base: whether all readers agree on it.
    verdict: Verdict | None = None
    # Those of `notes` that are about the base's model.
    model_notes: ModelNotes = field(default_factory=ModelNotes)


def builder(name: str) -> Callable[[Source], Output]:
    if name not in NAMES:
        raise TokmigError(f"there is no target {quoted(name)}", hint=suggest(name, NAMES))
    build: Callable[[Source], Output] = _module(name).build
    return build


def _module(name: str) -> ModuleType:
    return import_module(f"{__name__}.{name.replace('-', '_')}")


def summary(name: str) -> str:
    return str(_module(name).__doc__).splitlines()[0]


def require_ids(source: Source, target: str) -> None:
    if missing := source.tokens.unnumbered:
        if source.missing_download:
            raise source.missing_download
        hint = "Give `first_id` or `base` in the preset, or `--base`"
        if source.inputs:
            hint = f"{source.inputs[-1]} has no vocabulary, so give a base that has one, or `first_id` in a preset"
        raise UnknownIds(
            f"the {target} target needs ids, and there are none for {some_tokens(missing)}", source.name, hint
        )


def refusal(source: Source, target: str, cause: str, hint: str = "") -> TokmigError:
    return TokmigError(f"the {target} target would be wrong: {cause}", source.name, hint)


def lost_flags(source: Source, target: str) -> list[str]:
    flagged = [text for text, token in source.tokens.tokens.items() if set(token.flags) - {"special"}]
    return [f"{target} cannot carry the flags of {some_tokens(flagged)}"] if flagged else []
