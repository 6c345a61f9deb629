"""One call of a tokenizer class's constructor, from the arguments that the loader gathered to a reading."""

from collections.abc import Collection
from dataclasses import dataclass

from migrator import limits
from migrator.formats import names
from migrator.formats.folder import File, Folder
from migrator.formats.jsontext import Json
from migrator.formats.ranks import RankedVocabulary
from migrator.formats.sentencepiece_model import CONTROL
from migrator.formats.spelling import settled
from migrator.formats.tokenizer_json import TokenizerJson
from migrator.formats.vocabulary import UNKNOWN_IDS, StatedVocabulary, Vocabulary
from migrator.model import Token
from migrator.readers.failures import Cause, LoadFailure
from migrator.readers.pipeline import Pipeline
from migrator.readers.transformers import arguments, classes, from_pieces, settings, sources
from migrator.readers.transformers.automatic_ids import post_processor_of
from migrator.readers.transformers.backends import PythonTable, RustTable, stated_table
from migrator.readers.transformers.blueprints import blueprint_for
from migrator.readers.transformers.classes import TokenizerClass
from migrator.readers.transformers.declared import Declared, declared_in, texts, with_defaults
from migrator.readers.transformers.families import VERIFIED, family_of
from migrator.readers.transformers.families.family import Call, Table
from migrator.readers.transformers.loader_reading import LoaderReading
from migrator.readers.transformers.pieces import PieceVocabulary
from migrator.readers.transformers.pipelines import character_map_of, pipeline_of
from migrator.readers.transformers.sources import BorrowedIds
from migrator.readers.transformers.twin import PythonTwin
from migrator.readers.transformers.versions import Loader
from migrator.wording import some


def _dead_tokenizer_file() -> LoadFailure:
    text = "`tokenizer_file` names a path, which is looked up from the working directory"
    return LoadFailure(Cause.DEAD_PATH, text, key="tokenizer_file")


def _states_ids(folder: Folder) -> bool:
    """vocab.json does, and so do the lines of vocab.txt, unless it is a fairseq dictionary or a spare list."""
    others = [name for name in folder.files if name.endswith((".codes", ".model"))]
    return names.VOCAB_JSON in folder or (names.VOCAB_TXT in folder and not others)


def is_converted(call: Call) -> bool:
    """4.x ignores a tokenizer.json that is there, and converts the Python tokenizer."""
    values, cls = call.values, call.cls
    by_prefix = cls.prefix_needs_model and values.get("add_prefix_space") is not None
    return by_prefix or bool(values.get("from_slow")) or values.get("tokenizer_file", "") is None


def _match_alike(tokens: Collection[Token]) -> bool:
    """Whether Python and `tokenizers` find these added tokens in the same places."""
    strips = any(token.lstrip or token.rstrip for token in tokens)
    # Python strips white space away even where it is a token, or the end of one.
    has_white_end = any(token.content != token.content.strip() for token in tokens)
    return not (strips and has_white_end) and not any(token.single_word for token in tokens)


@dataclass
class Construction:
    """One call of a tokenizer's constructor. `file` is the tokenizer.json that it is built from, if it is."""

    folder: Folder
    loader: Loader
    cls: TokenizerClass
    given: arguments.Arguments
    file: TokenizerJson | None
    assumed: Vocabulary | None = None
    refusal: LoadFailure | None = None
    knows_numbering: bool = True
    # What the pipeline's switches are set to, where that is not just what the files say.
    switches: Json | None = None
    # In transformers 4: the Python tokenizer that this one is converted from.
    twin: PythonTwin | None = None

    def assume(self, borrowed: BorrowedIds | None) -> None:
        if borrowed and borrowed.vocabulary.ids:
            self.assumed = borrowed.vocabulary
        else:
            size = borrowed.vocabulary.size if borrowed else UNKNOWN_IDS
            self.assumed = StatedVocabulary(self.given.table, size)

    def load_hollow(self, lack: LoadFailure) -> None:
        """The loader does not raise, but what it gives is of no use: every word is unknown."""
        contents = family_of(self.cls).hollow_vocabulary(self._call(self.given.values)) or []
        self.assumed, self.refusal = StatedVocabulary(dict(enumerate(map(Token, contents))), len(contents)), lack

    def reading(self, knows_numbering: bool) -> LoaderReading:
        cls, loader, family = self.cls, self.loader, family_of(self.cls)
        self.knows_numbering = knows_numbering
        if family.ignores_decoder(self._call(self.given.values)):
            self.given.table = {}
        backend = self._python if not cls.rust else self._rust_4 if loader.generation == 4 else self._rust_5
        values, declared, table = backend()
        call = self._call(values)
        family.finish(call, table, declared)
        spelt = declared.roles | declared.own_roles
        roles = {key.removesuffix("_token"): arguments.text(value) for key, value in spelt.items()}
        found = settings.settings_of(values, cls, loader) | family.derived_settings(call, declared)
        own = None
        if not (self.file and loader.generation == 4) or family.replaces_post_processor(call):
            # A Python class's defaults are part of what was measured, so only what the files say is looked up.
            switches = self._call(self.switches or self.given.values)
            own = blueprint_for(switches, lambda: character_map_of(self.file, table.vocabulary))
        pipeline = pipeline_of(call, self.file, table.vocabulary, own)
        if pipeline and loader.generation == 5:
            found.pop("add_prefix_space", None)  # all that it does shows in the pipeline
        if loader.generation == 5 and cls.edits_tokens and cls.name not in VERIFIED:
            # The class's own code sees the list only under its old name.
            found["list that the class sees"] = [] if names.EXTRA in values else texts(declared.listed)
        processor = post_processor_of(call, self.file, own, roles, table, self.twin)
        return LoaderReading(
            reader=loader.name,
            built_by=cls.name,
            in_rust=cls.rust,
            loader=loader,
            cls=cls,
            roles=roles,
            listed=tuple(dict.fromkeys(texts(declared.listed))),
            table=table.tokens,
            matching_quirks=table.matching_quirks(pipeline is None or bool(pipeline.steps("normalizer"))),
            settings=found,
            automatic_ids=processor.automatic_ids,
            pair=processor.pair,
            post_processor=processor.spelt,
            pipeline=pipeline,
            equivalent=None if self.assumed else self._equivalent(call, table),
            vocabulary=table.vocabulary,
            decodes_normalized=loader.matches_by_latest_flags,
            after_decoding=family.decoded,
            unmodelled=self._unmodelled(call) if pipeline is None else {},
        )

    def _equivalent(self, call: Call, table: Table) -> Pipeline | None:
        """None too where the table is one that `tokenizers` could not hold, as it cannot keep a gap."""
        pipeline = None if self.cls.rust else family_of(self.cls).equivalent(call, table.vocabulary)
        if pipeline is None or table.matching_quirks(False) or not _match_alike(table.tokens.values()):
            return None
        in_rust = RustTable(table.vocabulary, self.loader)
        in_rust.add(table.tokens[token_id] for token_id in sorted(table.tokens))
        return (
            pipeline
            if in_rust.tokens == table.tokens and table.vocabulary.id_of(call.text("unk")) is not None
            else None
        )

    def _unmodelled(self, call: Call) -> dict[str, File]:
        """The files of a class that has no Rust form. It reads each of them in a way of its own."""
        if self.cls.rust or classes.named(f"{self.cls.key}Fast", self.loader):
            return {}
        return {name: self.folder[name] for name in call.cls.files.values() if name in self.folder}

    def _call(self, values: Json, cls: TokenizerClass | None = None) -> Call:
        return Call(values, cls or self.cls, self.loader)

    def _constructed(self, values: Json, cls: TokenizerClass) -> Json:
        return family_of(cls).arguments(self._call(with_defaults(values, cls), cls))

    def _vocabulary(self, values: Json, cls: TokenizerClass) -> Vocabulary:
        if self.assumed:
            return self.assumed
        call = self._call(values, cls)
        for key in cls.files if self.loader.generation == 4 else ():
            if key in values and (values[key] is not None or cls.files[key] in family_of(cls).files(call)):
                raise LoadFailure(Cause.DEAD_PATH, f"`{key}` names a file outside the folder, or none", key=key)
        found = sources.vocabulary_in(self.folder, call)
        if isinstance(found, RankedVocabulary) and found.special and not self.loader.follows_piece_model:
            text = f"it gives the ordinary tokens of {names.TEKKEN} the ids of the special ones"
            self.refusal = LoadFailure(Cause.MISNUMBERED, text, names.TEKKEN)
        return found or StatedVocabulary(self.given.table)

    def _python(self) -> tuple[Json, Declared, PythonTable]:
        self.file, family = None, family_of(self.cls)
        values = self._constructed(self.given.values, self.cls)
        declared = declared_in(values, self.cls, self.loader)
        vocabulary = self._vocabulary(values, self.cls)
        own_list = self._call(values | {names.LIST: self.given.values.get(names.LIST)})
        entries = family.first_entries(own_list, self.given.table, vocabulary)
        table = PythonTable(vocabulary, entries, family.lists_by_id or isinstance(vocabulary, PieceVocabulary))
        if not self.knows_numbering:
            table.forget_numbering(keeps_vocabulary=_states_ids(self.folder))
        elif not self.assumed and (numbering := family.numbering(self.folder, own_list, table)):
            table.number_by(*numbering, self.loader)
        table.declare(declared, self.loader, family.plain_token_flags)
        return values, declared, table

    def _rust_4(self) -> tuple[Json, Declared, RustTable]:
        values = self._constructed(self.given.values, self.cls)
        if self.assumed or (self.file and not is_converted(self._call(values))):
            if isinstance(values.get("tokenizer_file"), str):
                raise _dead_tokenizer_file()
            return self._rust(values, self._stated_table())
        if not self.cls.slow:
            return self._from_ranks(values)
        slow = classes.required(self.cls.slow, self.loader)
        if missing := sources.missing_files(self.folder, self._call(values, slow)):
            key = "tokenizer_file" if values.get("tokenizer_file", "") is None else "add_prefix_space"
            cause = Cause.DEAD_PATH if key == "tokenizer_file" else Cause.PREFIX_NEEDS_MODEL
            raise LoadFailure(cause, f"`{key}` makes it ignore tokenizer.json and look for {some(missing)}", key=key)
        for_twin = self.given
        if self.file:  # the Rust constructor then builds the Python tokenizer, with its own defaults and no table
            self.switches = family_of(self.cls).handed_to_python(self._call(self.given.values))
            for_twin = arguments.Arguments(values, {})
        twin = Construction(self.folder, self.loader, slow, for_twin, None, knows_numbering=self.knows_numbering)
        self.twin = PythonTwin(for_twin.table, lambda: twin._python()[2])
        # The Python tokenizer's arguments, copied, replace the Rust one's.
        in_python = self._constructed(for_twin.values, slow)
        values = values | {
            key: settled(value) if isinstance(value, Token) else value for key, value in in_python.items()
        }
        values = {
            key: value for key, value in slow.defaults.items() if key in (*self.cls.defaults, "model_max_length")
        } | values
        for key in ("model_input_names", "padding_side"):
            if key not in self.given.values:
                del values[key]
        self.file = None
        table = RustTable(self._vocabulary(values, self.cls), self.loader)
        if isinstance(table.vocabulary, PieceVocabulary):
            turns = family_of(self.cls).special_pieces
            symbols = table.vocabulary.model.symbols
            table.add([Token(piece, special=kind == CONTROL or piece in turns) for piece, kind in symbols])
        return self._rust(values, table)

    def _from_ranks(self, values: Json) -> tuple[Json, Declared, RustTable]:
        """A Rust class with no Python twin can only convert tiktoken ranks, and 4.44 cannot even do that."""
        if values.get("from_slow"):
            raise LoadFailure(Cause.BAD_SETTING, "`from_slow` is on, and there is no Python class", key="from_slow")
        if self.file:
            raise LoadFailure(
                Cause.DEAD_PATH, "`tokenizer_file` is null, so tokenizer.json is ignored", key="tokenizer_file"
            )
        vocabulary = self._vocabulary(values, self.cls)
        if not self.loader.converts_tiktoken or not isinstance(vocabulary, RankedVocabulary):
            raise LoadFailure(Cause.FILES_MISSING, f"{classes.declared_name(self.folder)} needs {names.TOKENIZER}")
        table = RustTable(vocabulary, self.loader)
        table.add(map(Token, vocabulary.special or texts(declared_in(values, self.cls, self.loader).listed)))
        return self._rust(values, table)

    def _rust_5(self) -> tuple[Json, Declared, RustTable]:
        values = self.given.values
        if self.file and self.loader.opens_tokenizer_file and isinstance(values.get("tokenizer_file"), str):
            self.file = None
            if sources.missing_files(self.folder, self._call(values)):
                if self.cls is classes.generic(self.loader):
                    raise _dead_tokenizer_file()
                self.assumed, self.refusal = StatedVocabulary({}), _dead_tokenizer_file()  # it loads, hollow
        if self.file and not self.cls.rebuilds:
            return self._rust(self._constructed(values, self.cls), self._stated_table())
        vocabulary = self.file.vocabulary if self.file else self._vocabulary(values, self.cls)
        if isinstance(vocabulary, PieceVocabulary):
            values = from_pieces.with_model_tokens(self._call(values), vocabulary.model)
            if from_pieces.has_no_constructor(self._call(values)):
                vocabulary = from_pieces.with_stated_names(vocabulary, self.given.table)
                self.given.table = from_pieces.as_converter_takes(self.given.table, vocabulary.model)
        table = RustTable(vocabulary, self.loader)
        if isinstance(vocabulary, RankedVocabulary) and not self.cls.rebuilds and self.loader.follows_piece_model:
            table.add(map(Token, vocabulary.special or self._reserved_after(vocabulary)))
        return self._rust(self._constructed(values, self.cls), table)

    def _reserved_after(self, ranks: Vocabulary) -> list[str]:
        """The tokens that follow tiktoken's ranks: those of the table, with a filler for each id that it skips."""
        stated, listed = self.given.table, self.given.values.get(names.EXTRA)
        ids = range(ranks.size, min(max(stated, default=0), ranks.size + limits.TOKENS) + 1)
        reserved = [stated[i].content if i in stated else f"<|reserved_token_{i}|>" for i in ids]
        return reserved + (texts(listed) if isinstance(listed, list) else [])

    def _stated_table(self) -> RustTable:
        """The table once tokenizer.json's own added tokens are in."""
        if (file := self.file) is None:
            assert self.assumed
            return RustTable(self.assumed, self.loader)

        return stated_table(file, self.loader).copy_for(self.loader)

    def _rust(self, values: Json, table: RustTable) -> tuple[Json, Declared, RustTable]:
        if self.file and (self.loader.keeps_stated_padding or not self.cls.rebuilds):
            values = settings.with_stated_padding(values, self.file)
        declared = declared_in(values, self.cls, self.loader)
        table.declare(self.given.table, declared, self.knows_numbering)
        return values, declared, table
