"""Calls into the `tokenizers` library, which is imported only when one is made."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from migrator.formats.jsontext import Json
from migrator.readers.pipeline import Pipeline


class LibraryError(Exception):
    """`tokenizers` refused a file, a pipeline or a text."""


@contextmanager
def calling() -> Iterator[None]:
    """The library raises a plain Exception, or on a panic something that is not even that."""
    try:
        yield
    except (KeyboardInterrupt, SystemExit, MemoryError, GeneratorExit):
        raise
    except BaseException as error:
        raise LibraryError(str(error).removeprefix("Cannot instantiate Tokenizer from buffer: ")) from None


def tokenizer_with(pipeline: Pipeline, model: Json) -> Any:
    from tokenizers import Tokenizer

    stages = {stage: getattr(pipeline, stage) for stage in ("normalizer", "pre_tokenizer", "decoder")}
    with calling():
        return Tokenizer.from_str(json.dumps({"version": "1.0", **stages, "model": model}))
