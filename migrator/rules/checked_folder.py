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
from migrator.formats.tokenizer_json import TokenizerJson
from migrator.readers.failures import Cause, LoadFailure
from migrator.readers.tokenizer import Tokenizer
from migrator.readers.transformers import sources
from migrator.readers.transformers.arguments import declarations
from migrator.readers.transformers.loader_reading import LoaderReading, Readings
from migrator.readers.transformers.reader import read_all
from migrator.rules.kinds import Kind, kind_of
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

    @property
    def declaring_files(self) -> list[str]:
        """The files whose roles and lists the loaders read."""
        return [name for name in (names.CONFIG, *([] if self.has_decoder else [names.MAP])) if name in self.folder]

    def failures(self, *causes: Cause) -> list[tuple[LoadFailure, str]]:
        """Each distinct fault of these causes, with the loaders that it stops, in prose."""
        refusals = {loader: reading.refusal for loader, reading in self.readings.loaded.items() if reading.refusal}
        found: dict[str, tuple[LoadFailure, list[str]]] = {}
        for loader, failure in sorted((refusals | self.readings.failures).items(), key=lambda item: item[0].name):
            if failure.cause in causes:
                found.setdefault(failure.text, (failure, []))[1].append(loader.name)
        return [(failure, some(loaders)) for failure, loaders in found.values()]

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
