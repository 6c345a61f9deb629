"""The one reader: a folder and a loader in, that loader's view of the tokenizer out."""

from contextlib import suppress
from dataclasses import dataclass

from migrator.errors import TokmigError
from migrator.formats import names
from migrator.formats.folder import Folder
from migrator.formats.jsontext import Json
from migrator.formats.sentencepiece_model import CONTROL
from migrator.formats.spelling import settled
from migrator.formats.tokenizer_json import TokenizerJson
from migrator.formats.vocabulary import UNKNOWN_IDS, StatedVocabulary, Vocabulary
from migrator.model import Token
from migrator.readers.failures import Cause, LoadFailure
from migrator.readers.post_processor import stated_pair
from migrator.readers.transformers import arguments, classes, quirks, settings, sources
from migrator.readers.transformers.automatic_ids import automatic_ids_of
from migrator.readers.transformers.backends import PythonTable, RustTable
from migrator.readers.transformers.classes import Choice, TokenizerClass
from migrator.readers.transformers.declared import Declared, declared_in, texts, with_defaults
from migrator.readers.transformers.loader_reading import LoaderReading, Readings
from migrator.readers.transformers.pipelines import pipeline_of
from migrator.readers.transformers.sources import BorrowedIds, PieceVocabulary
from migrator.readers.transformers.versions import (
    LOADERS,
    Loader,
)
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
    file = sources.tokenizer_json(folder)
    absent = sources.absent_vocabulary(folder, cls, loader)
    if absent and loader.slow and not cls.rust and classes.named(f"{cls.name}Fast", loader) and file is None:
        raise absent  # with no vocabulary to go by, the Rust class speaks for its release
    if file and cls.rust and file.is_new_format:
        refusal = refusal or LoadFailure(
            Cause.NEW_FORMAT, "it cannot read format 2.0 of tokenizer.json", names.TOKENIZER
        )
    elif (
        file
        and cls.rust
        and not loader.reads_merge_pairs
        and file.merges_are_pairs
        and not _is_converted(folder.config, cls)
    ):
        raise LoadFailure(Cause.MERGE_PAIRS, "merges are written as pairs", names.TOKENIZER)
    if not (absent or (file and cls.rust)) and (missing := sources.missing_files(folder, cls, loader)):
        raise LoadFailure(Cause.FILES_MISSING, f"{classes.declared_name(folder) or cls.name} needs {some(missing)}")

    stated = file.added if file else borrowed.added if borrowed and absent else None
    given = arguments.gather(folder, loader, stated)
    build = _Build(folder, loader, cls, given, file)
    if absent:
        build.assume(borrowed)
    reading = build.reading()
    reading.refusal = absent or refusal or build.refusal
    reading.verified = not refusal and cls.name in classes.VERIFIED and not classes.has_own_code(folder)
    return reading


def _dead_tokenizer_file() -> LoadFailure:
    text = "`tokenizer_file` names a path, which is looked up from the working directory"
    return LoadFailure(Cause.DEAD_PATH, text, key="tokenizer_file")


def _is_converted(values: Json, cls: TokenizerClass) -> bool:
    """4.x ignores a tokenizer.json that is there, and converts the Python tokenizer."""
    by_prefix = cls.prefix_needs_model and values.get("add_prefix_space") is not None
    return by_prefix or bool(values.get("from_slow")) or values.get("tokenizer_file", "") is None


@dataclass
class _Build:
    """One call of a tokenizer's constructor. `file` is the tokenizer.json that it is built from, if it is."""

    folder: Folder
    loader: Loader
    cls: TokenizerClass
    given: arguments.Arguments
    file: TokenizerJson | None
    assumed: Vocabulary | None = None
    refusal: LoadFailure | None = None

    def assume(self, borrowed: BorrowedIds | None) -> None:
        if borrowed and borrowed.vocabulary.ids:
            self.assumed = borrowed.vocabulary
        else:
            size = borrowed.vocabulary.size if borrowed else UNKNOWN_IDS
            self.assumed = StatedVocabulary(self.given.table, size)

    def reading(self) -> LoaderReading:
        cls, loader = self.cls, self.loader
        backend = self._python if not cls.rust else self._rust_4 if loader.generation == 4 else self._rust_5
        values, declared, table = backend()
        quirks.finish(table, declared, cls, loader)
        spelt = declared.roles | declared.own_roles
        roles = {key.removesuffix("_token"): arguments.text(value) for key, value in spelt.items()}
        found = settings.settings_of(values, cls, loader)
        pipeline = pipeline_of(self.file, table.vocabulary, values, cls, loader)
        if pipeline and cls.rust and loader.generation == 5:
            found.pop("add_prefix_space", None)  # all that it does shows in the pipeline
        if loader.generation == 5 and not quirks.is_modelled(cls):
            # The class's own code sees the list only under its old name.
            found["list that the class sees"] = [] if names.EXTRA in values else texts(declared.listed)
        matching_quirks = table.matching_quirks(has_normalizer=pipeline is None or bool(pipeline.steps("normalizer")))
        listed = tuple(dict.fromkeys(texts(declared.listed)))
        automatic_ids = automatic_ids_of(self.file, values, roles, table, cls, loader)
        return LoaderReading(
            reader=loader.name,
            built_by=cls.name,
            in_rust=cls.rust,
            loader=loader,
            cls=cls,
            roles=roles,
            listed=listed,
            table=table.tokens,
            matching_quirks=matching_quirks,
            settings=found,
            automatic_ids=automatic_ids,
            pair=stated_pair(self.file) if self.file and not (cls.automatic_roles or cls.follows_add_flags) else None,
            pipeline=pipeline,
            vocabulary=table.vocabulary,
        )

    def _constructed(self, values: Json, cls: TokenizerClass) -> Json:
        return quirks.with_class_list(with_defaults(values, cls), cls, self.loader)

    def _vocabulary(self, values: Json, cls: TokenizerClass) -> Vocabulary:
        if self.assumed:
            return self.assumed
        for key in cls.files if self.loader.generation == 4 else ():
            if key in values and (values[key] is not None or cls.files[key] in sources.needed_files(cls)):
                raise LoadFailure(Cause.DEAD_PATH, f"`{key}` names a file outside the folder, or none", key=key)
        found = sources.vocabulary_in(self.folder, values, cls, self.loader)
        return found or StatedVocabulary(self.given.table)

    def _python(self) -> tuple[Json, Declared, PythonTable]:
        self.file = None
        values = self._constructed(self.given.values, self.cls)
        declared = declared_in(values, self.cls, self.loader)
        vocabulary = self._vocabulary(values, self.cls)
        entries = quirks.python_entries(self.given.table, self.given.values, values, self.cls, vocabulary)
        table = PythonTable(vocabulary, entries, hides_replaced=isinstance(vocabulary, PieceVocabulary))
        table.declare(declared, self.loader)
        return values, declared, table

    def _rust_4(self) -> tuple[Json, Declared, RustTable]:
        values = self._constructed(self.given.values, self.cls)
        if self.assumed or (self.file and not _is_converted(values, self.cls)):
            if isinstance(values.get("tokenizer_file"), str):
                raise _dead_tokenizer_file()
            return self._rust(values, self._stated_table())
        if not self.cls.slow:
            return self._from_ranks(values)
        slow = classes.required(self.cls.slow, self.loader)
        if missing := sources.missing_files(self.folder, slow, self.loader):
            key = "tokenizer_file" if values.get("tokenizer_file", "") is None else "add_prefix_space"
            cause = Cause.DEAD_PATH if key == "tokenizer_file" else Cause.PREFIX_NEEDS_MODEL
            raise LoadFailure(cause, f"`{key}` makes it ignore tokenizer.json and look for {some(missing)}", key=key)
        # The Python tokenizer's arguments, copied, replace the Rust one's.
        in_python = self._constructed(values if self.file else self.given.values, slow)
        values |= {key: settled(value) if isinstance(value, Token) else value for key, value in in_python.items()}
        values = {key: value for key, value in slow.defaults.items() if key in self.cls.defaults} | values
        for key in ("model_input_names", "padding_side"):
            if key not in self.given.values:
                del values[key]
        self.file = None
        table = RustTable(self._vocabulary(values, self.cls), self.loader)
        if isinstance(table.vocabulary, PieceVocabulary):
            turns = ("<start_of_turn>", "<end_of_turn>") if self.cls.name == "GemmaTokenizer" else ()
            symbols = table.vocabulary.model.symbols
            table.add([Token(piece, special=kind == CONTROL or piece in turns) for piece, kind in symbols])
        return self._rust(values, table)

    def _from_ranks(self, values: Json) -> tuple[Json, Declared, RustTable]:
        """A Rust class with no Python twin can only convert tiktoken ranks, and 4.44 cannot even do that."""
        if self.file:
            raise LoadFailure(
                Cause.DEAD_PATH, "`tokenizer_file` is null, so tokenizer.json is ignored", key="tokenizer_file"
            )
        vocabulary = self._vocabulary(values, self.cls)
        if (
            not self.loader.converts_tiktoken
            or isinstance(vocabulary, PieceVocabulary)
            or names.SENTENCEPIECE not in self.folder
        ):
            raise LoadFailure(Cause.FILES_MISSING, f"{classes.declared_name(self.folder)} needs {names.TOKENIZER}")
        table = RustTable(vocabulary, self.loader)
        table.add(map(Token, texts(declared_in(values, self.cls, self.loader).listed)))
        return self._rust(values, table)

    def _rust_5(self) -> tuple[Json, Declared, RustTable]:
        values = self.given.values
        if self.file and self.loader.opens_tokenizer_file and isinstance(values.get("tokenizer_file"), str):
            self.file = None
            if sources.missing_files(self.folder, self.cls, self.loader):
                if self.cls is classes.generic(self.loader):
                    raise _dead_tokenizer_file()
                self.assumed, self.refusal = StatedVocabulary({}), _dead_tokenizer_file()  # it loads, hollow
        if self.file and not self.cls.rebuilds:
            return self._rust(self._constructed(values, self.cls), self._stated_table())
        vocabulary = self.file.vocabulary if self.file else self._vocabulary(values, self.cls)
        if isinstance(vocabulary, PieceVocabulary):
            model = vocabulary.model
            if not self.loader.follows_piece_model and self.cls.name == "CamembertTokenizer" and not model.is_bpe:
                raise LoadFailure(Cause.FILES_MISSING, f"{self.cls.name} needs {names.TOKENIZER}")
            is_bpe = self.cls.model == "BPE" if self.cls.model else model.is_bpe
            symbols = [
                symbol
                for symbol in model.symbols
                if symbol[1] == CONTROL or is_bpe or not self.loader.follows_piece_model
            ]
            if not self.cls.rebuilds and not self.loader.follows_piece_model:
                values = {"bos_token": "<s>", "eos_token": "</s>"} | values
            elif not self.cls.rebuilds:
                symbols = [symbol for symbol in symbols if symbol[1] == CONTROL]
                values = {f"{role}_token": piece for role, piece in model.roles.items()} | values
            values = values | {names.LIST: [Token(piece, special=kind == CONTROL) for piece, kind in symbols]}
        return self._rust(self._constructed(values, self.cls), RustTable(vocabulary, self.loader))

    def _stated_table(self) -> RustTable:
        """The table once tokenizer.json's own added tokens are in."""
        if (file := self.file) is None:
            assert self.assumed
            return RustTable(self.assumed, self.loader)

        def filled() -> RustTable:
            table = RustTable(file.vocabulary, self.loader)
            table.add([token for _, token in file.added])
            return table

        return file.remember(f"table in {self.loader.series}", filled).copy()

    def _rust(self, values: Json, table: RustTable) -> tuple[Json, Declared, RustTable]:
        if self.file and (self.loader.keeps_stated_padding or not self.cls.rebuilds):
            values = settings.with_stated_padding(values, self.file)
        declared = declared_in(values, self.cls, self.loader)
        table.declare(self.given.table, declared)
        return values, declared, table
