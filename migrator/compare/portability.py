"""The verdict on a folder: who loads it, and who gives the reference's ids, text, roles and length."""

from typing import NamedTuple

from migrator.compare.splits import split_differently
from migrator.compare.trial import Disagreement, disagreement
from migrator.errors import FileError
from migrator.formats import names
from migrator.formats.folder import Folder
from migrator.readers.loading import build_error, load_error
from migrator.readers.lone_file import LONE_FILE, read_alone
from migrator.readers.reading import Reading
from migrator.readers.transformers import sources
from migrator.readers.transformers.families import VERIFIED
from migrator.readers.transformers.loader_reading import LoaderReading, Readings
from migrator.readers.transformers.reader import read_all
from migrator.readers.transformers.versions import DEFAULT_LOADERS, REFERENCES, Loader
from migrator.results import Agreement

READERS = (*(loader.name for loader in DEFAULT_LOADERS), LONE_FILE)


class Verdict(NamedTuple):
    """`reference` is the reader that the others are held against, or None where neither can read the folder."""

    reference: str | None
    disagreements: list[Disagreement]

    @property
    def portable(self) -> bool:
        return self.reference is not None and not self.disagreements

    @property
    def readers(self) -> dict[str, Agreement]:
        found: dict[str, Agreement] = {
            one.reader: "fails" if one.kind == "fails" else "differs" for one in self.disagreements
        }
        return {reader: found.get(reader, "same") for reader in READERS}


def reference_of(readings: Readings, prefer: int | None = None) -> LoaderReading | None:
    """The newest transformers 4, or the newest 5 if that is preferred or 4 cannot read the folder."""
    loaders = sorted(REFERENCES.values(), key=lambda loader: loader.generation != (prefer or min(REFERENCES)))
    found = (readings.working.get(loader) for loader in loaders)
    return next((reading for reading in found if reading and reading.knows_vocabulary), None)


def verdict_of(folder: Folder, prefer: int | None = None, encodes: bool = True) -> Verdict:
    """Without `encodes` no text is tried, and a reader that only a trial could settle is of kind "unknown"."""
    return folder.remember((verdict_of, prefer, encodes), lambda: _verdict(folder, prefer, encodes))


def _verdict(folder: Folder, prefer: int | None, encodes: bool) -> Verdict:
    readings, file = read_all(folder), sources.tokenizer_json(folder)
    broken = load_error(file) if file and encodes else None
    found: dict[str, Reading | str] = {
        one.name: _as_read(one, readings, folder, broken, encodes) for one in DEFAULT_LOADERS
    }
    found[LONE_FILE] = "is absent" if file is None else f"cannot be loaded: {broken}" if broken else read_alone(file)
    usable = {loader: one for loader, one in readings.working.items() if found.get(loader.name) is one}
    reference = reference_of(Readings(usable, {}), prefer)
    disagreements = []
    tried: list[tuple[Reading, Disagreement | None]] = []
    for name, reading in found.items():
        if isinstance(reading, str):
            disagreements.append(Disagreement(name, "fails", reading))
        elif reference is None or (isinstance(reading, LoaderReading) and reading.cls.name not in VERIFIED):
            disagreements.append(Disagreement(name, "unknown", _why_unknown(reading, reference)))
        elif reading is not reference:
            tried.append((reading, _compared(reference, reading, tried, encodes)))
            disagreements += filter(None, [tried[-1][1]])
    return Verdict(reference.reader if reference else None, disagreements)


def _why_unknown(reading: Reading, reference: Reading | None) -> str:
    return f"uses {reading.built_by}, which tokmig cannot try" if reference else "has no reference to be held against"


def _as_read(loader: Loader, readings: Readings, folder: Folder, broken: str | None, encodes: bool) -> Reading | str:
    """The loader's reading, or why it has none."""
    reading = readings.loaded.get(loader)
    if failure := reading.refusal if reading else readings.failures[loader]:
        return f"cannot load it: {failure}"
    assert reading
    file = sources.tokenizer_json(folder)
    if broken and file and reading.vocabulary is file.vocabulary:
        return f"cannot load {names.TOKENIZER}: {broken}"
    # Merges that were derived from a vocabulary always fit it. Those of merges.txt may be cut off.
    if encodes and file is None and names.MERGES in folder and (error := build_error(reading)):
        return f"cannot load {names.MERGES}: {error}"
    return reading


def _compared(
    reference: Reading, reading: Reading, tried: list[tuple[Reading, Disagreement | None]], encodes: bool
) -> Disagreement | None:
    """A reader that is plainly like one which was tried needs no trial of its own."""
    for earlier, found in tried if encodes else ():
        if not found and not disagreement(earlier, reading, encodes=False):
            return None
    try:
        return disagreement(reference, reading, encodes)
    except FileError as error:
        return Disagreement(reading.reader, "fails", f"cannot load it: {error.cause}")


def readers_disagree(folder: Folder, prefer: int | None = None) -> bool:
    """As far as can be told without building a model, which would cost many times as much as a migration."""
    verdict, readings = verdict_of(folder, prefer, encodes=False), read_all(folder)
    if any(one.kind != "unknown" for one in verdict.disagreements):
        return True
    reference = reference_of(readings, prefer)
    if reference is None or reference.pipeline is None or not verdict.disagreements:
        return False
    others = (readings.working[loader] for loader in DEFAULT_LOADERS)
    return any(
        one.ids != reference.ids or (one.pipeline and split_differently(reference.pipeline, one.pipeline))
        for one in others
    )
