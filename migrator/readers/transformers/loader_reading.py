"""A folder as each transformers version reads it."""

from dataclasses import dataclass
from typing import NamedTuple

from migrator.readers.failures import Cause, LoadFailure
from migrator.readers.reading import Reading
from migrator.readers.transformers.classes import TokenizerClass
from migrator.readers.transformers.versions import BY_AUTHORITY, Loader


@dataclass(kw_only=True)
class LoaderReading(Reading):
    loader: Loader
    cls: TokenizerClass
    # The loader passes over the vocabulary file, and gives a tokenizer that knows only the special tokens.
    is_hollow: bool = False


class Readings(NamedTuple):
    loaded: dict[Loader, LoaderReading]
    failures: dict[Loader, LoadFailure]

    @property
    def working(self) -> dict[Loader, LoaderReading]:
        """The loaders that read the folder just as it is."""
        return {loader: reading for loader, reading in self.loaded.items() if reading.refusal is None}

    @property
    def _stopped_only_by_encoding(self) -> dict[Loader, LoaderReading]:
        """These would work without a byte-order mark, so they tell what a clean folder would."""
        return {
            loader: one for loader, one in self.loaded.items() if one.refusal and one.refusal.cause is Cause.ENCODING
        }

    def why_unusable(self, loader: Loader) -> LoadFailure | None:
        """Why the loader gives no tokenizer, or a hollow one."""
        reading = self.loaded.get(loader)
        return reading.refusal if reading and reading.is_hollow else self.failures.get(loader)

    @property
    def best(self) -> LoaderReading | None:
        among = self.working or self._stopped_only_by_encoding or self.loaded
        return next((among[loader] for loader in BY_AUTHORITY if loader in among), None)
