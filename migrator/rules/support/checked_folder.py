"""A folder under check, and what several rules want to know of it."""

import weakref
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

from migrator.edits.migrate import repairs
from migrator.edits.migrate.planner import plan_migration
from migrator.errors import FileError, TokmigError
from migrator.formats import names
from migrator.formats.folder import Folder
from migrator.formats.jsontext import Json
from migrator.formats.spelling import decoder_of
from migrator.formats.tokenizer_json import TokenizerJson
from migrator.readers.failures import Cause, LoadFailure
from migrator.readers.loading import load_error
from migrator.readers.tokenizer import Tokenizer
from migrator.readers.transformers import sources
from migrator.readers.transformers.arguments import declarations
from migrator.readers.transformers.loader_reading import LoaderReading, Readings
from migrator.readers.transformers.reader import read_all
from migrator.readers.transformers.versions import LOADERS
from migrator.rules.support.kinds import Kind, kind_of
from migrator.wording import some

T = TypeVar("T")


class Unreadable(Exception):
    """No loader reads the folder. Other rules say why, and those that need a reading stay quiet."""


class CheckedFolder:
    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self._shared: dict[object, Any] = {}

    def shared(self, work_out: "Callable[[CheckedFolder], T]") -> T:
        """What `work_out` makes of this folder, worked out once for all the rules that ask."""
        if work_out not in self._shared:
            # Through a proxy, since a cycle would hold the folder's files until the collector runs.
            self._shared[work_out] = work_out(weakref.proxy(self))
        found: T = self._shared[work_out]
        return found

    @cached_property
    def kind(self) -> Kind:
        try:
            return kind_of(self.folder)
        except FileError:  # file-unreadable reports it
            return Kind.UNKNOWN

    @property
    def config(self) -> Json:
        return declarations(self.folder, names.CONFIG)

    @property
    def has_decoder(self) -> bool:
        return names.DECODER in self.config

    @cached_property
    def readings(self) -> Readings:
        return read_all(self.folder)

    @cached_property
    def reading(self) -> LoaderReading:
        if self.readings.best is None:
            raise Unreadable
        return self.readings.best

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return Tokenizer(self.folder, self.readings, self.reading)

    @property
    def tokenizer_json(self) -> TokenizerJson | None:
        return sources.tokenizer_json(self.folder)

    @cached_property
    def load_error(self) -> str | None:
        """What `tokenizers` says to tokenizer.json, if it refuses it."""
        return load_error(file) if (file := self.tokenizer_json) else None

    @property
    def knows_class(self) -> bool:
        """Whether the reading is more than a guess. A class that tokmig does not know may do anything in its code."""
        reading = self.reading
        is_own_code = reading.refusal is not None and reading.refusal.cause in (Cause.OWN_CODE, Cause.CLASS_UNKNOWN)
        return reading.knows_vocabulary and (reading.verified or (reading.cls.rust and not is_own_code))

    @cached_property
    def pinned(self) -> set[str]:
        """The tokens whose id the decoder, tokenizer.json's list or, with no decoder, added_tokens.json states."""
        in_file = {token.content for _, token in self.tokenizer_json.added} if self.tokenizer_json else set()
        if not self.has_decoder:
            return in_file | set(self.folder.json(names.ADDED))
        return in_file | {token.content for token in self.folder[names.CONFIG].parsed(decoder_of).values()}

    @property
    def declaring_files(self) -> list[str]:
        """The files whose roles and lists the loaders read."""
        return [name for name in (names.CONFIG, *([] if self.has_decoder else [names.MAP])) if name in self.folder]

    def failures(self, *causes: Cause) -> list[tuple[LoadFailure, str]]:
        """Each distinct fault of these causes, with the loaders that it stops, in prose."""
        distinct = {failure.text: failure for failure in self.refusals.values() if failure.cause in causes}
        return [(failure, self.failing(failure)) for failure in distinct.values()]

    def failing(self, *failures: LoadFailure) -> str:
        """The loaders that any of these stops, in prose."""
        texts = {failure.text for failure in failures}
        return some(name for name, failure in self.refusals.items() if failure.text in texts)

    @cached_property
    def refusals(self) -> dict[str, LoadFailure]:
        """By loader, why it does not read the folder as it stands."""
        found = {loader: reading.refusal for loader, reading in self.readings.loaded.items() if reading.refusal}
        found |= self.readings.failures
        return {loader.name: found[loader] for loader in LOADERS if loader in found}

    def with_config(self, config: Json) -> Folder:
        """The folder with this config, and with what else a loader that can now read it needs to agree."""
        config = repairs.repaired(self.folder, self.readings, config, causes=[Cause.PREFIX_NEEDS_MODEL])
        return self.folder.with_json(names.CONFIG, config)

    @cached_property
    def migration(self) -> Folder | TokmigError:
        try:
            return plan_migration(self.folder).folder
        except TokmigError as error:
            return error.with_traceback(None)  # which would keep the folder alive

    def migrated(self) -> Folder:
        if isinstance(self.migration, TokmigError):
            raise self.migration
        return self.migration
