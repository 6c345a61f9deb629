"""The one reader: a folder and a loader in, that loader's view of the tokenizer out."""

from contextlib import suppress

from migrator.errors import TokmigError
from migrator.formats import names
from migrator.formats.file_kinds import is_utf16_lines
from migrator.formats.folder import Folder
from migrator.readers.failures import Cause, LoadFailure
from migrator.readers.transformers import arguments, classes, sources
from migrator.readers.transformers.classes import Choice
from migrator.readers.transformers.construction import Construction, is_converted
from migrator.readers.transformers.families import VERIFIED, family_of
from migrator.readers.transformers.families.family import Call
from migrator.readers.transformers.loader_reading import LoaderReading, Readings
from migrator.readers.transformers.model_config import config_failure
from migrator.readers.transformers.sources import BorrowedIds
from migrator.readers.transformers.versions import LOADERS, Loader
from migrator.wording import some


def read_all(folder: Folder, borrowed: BorrowedIds | None = None) -> Readings:
    return folder.remember((_read_all, id(borrowed)), lambda: (_read_all(folder, borrowed), borrowed))[0]


def _read_all(folder: Folder, borrowed: BorrowedIds | None) -> Readings:
    found = Readings({}, {})
    for loader in LOADERS:
        try:
            found.loaded[loader] = read(folder, loader, borrowed)
        except LoadFailure as failure:
            found.failures[loader] = failure.with_traceback(None)
    if not found.loaded and all(failure.cause is Cause.FILES_MISSING for failure in found.failures.values()):
        # The declared class lacks some of its files, but the rest may still be read.
        for loader, lack in list(found.failures.items()):
            with suppress(LoadFailure):
                found.loaded[loader] = read(folder, loader, borrowed, Choice(classes.stand_in(folder, loader), lack))
                del found.failures[loader]
    return found


def best_of(readings: Readings, folder: Folder) -> LoaderReading:
    """The reading that stands for the folder."""
    if readings.best is None:
        failure = min(readings.failures.values(), key=lambda failure: failure.cause is Cause.FILES_MISSING)
        hint = "`tokmig check` lists what is wrong"
        raise TokmigError(f"no supported loader can read this: {failure}", folder.place_of(failure.file), hint)
    return readings.best


def read_best(folder: Folder) -> LoaderReading:
    return best_of(read_all(folder), folder)


def read(
    folder: Folder, loader: Loader, borrowed: BorrowedIds | None = None, choice: Choice | None = None
) -> LoaderReading:
    """Raises LoadFailure where the loader would raise."""
    cls, refusal = choice or classes.choose(folder, loader)
    call = Call(folder.config, cls, loader)
    file = sources.tokenizer_json(folder)
    absent = sources.absent_vocabulary(folder, call)
    if absent and loader.slow and not cls.rust and classes.named(f"{cls.name}Fast", loader) and file is None:
        raise absent  # with no vocabulary to go by, the Rust class speaks for its version
    if file and cls.rust and file.is_new_format:
        refusal = refusal or LoadFailure(
            Cause.NEW_FORMAT, "it cannot read format 2.0 of tokenizer.json", names.TOKENIZER
        )
    elif file and cls.rust and not loader.reads_merge_pairs and file.merges_are_pairs and not is_converted(call):
        raise LoadFailure(Cause.MERGE_PAIRS, "merges are written as pairs", names.TOKENIZER)
    lack = None
    if not (absent or (file and cls.rust)) and (missing := sources.missing_files(folder, call)):
        lack = LoadFailure(Cause.FILES_MISSING, f"{classes.declared_name(folder) or cls.name} needs {some(missing)}")
        if family_of(cls).hollow_vocabulary(call) is None:
            raise lack

    stated = file.added if file else borrowed.added if borrowed and absent else None
    is_known = not refusal and cls.name in VERIFIED
    build = Construction(folder, loader, cls, arguments.gather(folder, loader, stated), file)
    if absent:
        build.assume(borrowed)
    elif lack:
        build.load_hollow(lack)
    reading = build.reading(knows_numbering=is_known or bool(borrowed and absent))
    reading.refusal = (
        absent or refusal or build.refusal or config_failure(folder, loader) or _encoding_failure(folder, build, call)
    )
    reading.is_hollow = lack is not None
    reading.verified = is_known and not classes.has_own_code(folder)
    return reading


def _encoding_failure(folder: Folder, build: Construction, call: Call) -> LoadFailure | None:
    """tokmig reads a byte-order mark and UTF-16. Loaders do not, in JSON; nor UTF-16 in a file of lines."""
    opened = [names.CONFIG, *([] if names.DECODER in folder.config else [names.MAP, names.ADDED])]
    if build.loader.generation == 5 or not folder.config.get(names.CLASS):
        opened.append(names.MODEL_CONFIG)
    if build.file:
        opened.append(names.TOKENIZER)
    elif names.VOCAB_JSON in build.cls.files.values():
        opened += [names.VOCAB_JSON, *([names.MERGES] if build.cls.rust and not build.cls.slow else [])]
    if not (build.file and build.cls.rust):
        own = filter(folder.__contains__, sources.own_files(folder, call))
        opened += [name for name in own if name == names.TEKKEN or is_utf16_lines(folder[name])]
    name = next((name for name in opened if name in folder and not folder[name].is_plain_utf8), None)
    return LoadFailure(Cause.ENCODING, f"{name} has a byte-order mark or is UTF-16", name) if name else None
