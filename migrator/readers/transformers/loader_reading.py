"""A folder as each transformers version reads it."""

from dataclasses import dataclass
from typing import NamedTuple

from migrator.readers.failures import LoadFailure
from migrator.readers.reading import Reading
from migrator.readers.transformers.classes import TokenizerClass
from migrator.readers.transformers.versions import BY_AUTHORITY, Loader


@dataclass(kw_only=True)
class LoaderReading(Reading):
    loader: Loader
    cls: TokenizerClass


class Readings(NamedTuple):
    loaded: dict[Loader, LoaderReading]
    failures: dict[Loader, LoadFailure]

    @property
    def working(self) -> dict[Loader, LoaderReading]:
        """The loaders that read the folder just as it is."""
        return {loader: reading for loader, reading in self.loaded.items() if reading.refusal is None}

    @property
    def best(self) -> LoaderReading | None:
        among = self.working or self.loaded
        return next((among[loader] for loader in BY_AUTHORITY if loader in among), None)
