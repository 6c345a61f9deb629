"""A safetensors file that is damaged, cut off or missing stops the model from loading."""

import re
from collections.abc import Iterator

from migrator.errors import FileError, HubError, LfsPointer, LimitError
from migrator.formats.safetensors_checkpoint import (
    INDEX,
    SINGLE,
    Checkpoint,
    NoShards,
    adapter_checkpoint,
    model_checkpoint,
)
from migrator.locations.locate import HUB
from migrator.readers.weights.token_tensors import token_tensors
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.rule import Problem, Rule

_HARM = "The model does not load, and its shapes were not checked"


def _read_headers(checkpoint: Checkpoint, is_on_hub: bool) -> None:
    """On the Hub each shard costs a request, so only those with embeddings are opened."""
    if is_on_hub:
        token_tensors(checkpoint)
    else:
        _ = checkpoint.tensors


def find(checked: CheckedFolder) -> Iterator[Problem]:
    folder = checked.folder
    try:
        for checkpoint in filter(None, [model_checkpoint(folder), adapter_checkpoint(folder)]):
            _read_headers(checkpoint, folder.place.startswith(HUB))
            if checkpoint.index and not checkpoint.index.is_plain_utf8:
                evidence = "the file has a byte-order mark or is UTF-16"
                yield Problem(checkpoint.index.name, evidence, "The model does not load", "Save it as plain UTF-8")
    except NoShards:
        return  # only the JSON files were downloaded
    except HubError as error:
        yield Problem(
            INDEX if INDEX in folder.others else SINGLE,
            error.cause,
            "The weights' shapes were not checked",
            "Try again later",
            "advice",
        )
    except (FileError, LimitError) as error:
        name = next(
            (
                name
                for name, file in folder.others.items()
                if re.fullmatch(rf"{re.escape(file.place)}(:\d+)*", error.place)
            ),
            None,
        )
        if name is None:
            raise
        # Many clone without the large files on purpose.
        is_pointer = isinstance(error, LfsPointer)
        advice = error.hint or "Download or copy it again"
        yield Problem(name, error.cause, _HARM, advice, "warning" if is_pointer else None)


RULE = Rule("a safetensors file is damaged, cut off or missing", "error", find)
