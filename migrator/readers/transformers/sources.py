"""Where a class gets its vocabulary."""

from functools import cache, cached_property
from typing import NamedTuple

from migrator.formats import names
from migrator.formats.folder import File, Folder, same_bytes
from migrator.formats.jsontext import Json
from migrator.formats.sentencepiece_model import SentencePieceModel, is_tiktoken
from migrator.formats.tokenizer_json import TokenizerJson
from migrator.formats.vocabulary import (
    Deferred,
    LineVocabulary,
    Vocabulary,
    by_position,
    json_vocabulary,
    tiktoken_vocabulary,
)
from migrator.model import Token
from migrator.readers.failures import Cause, LoadFailure
from migrator.readers.transformers import quirks
from migrator.readers.transformers.classes import TokenizerClass
from migrator.readers.transformers.versions import (
    Loader,
)
from migrator.wording import some

_OPTIONAL = ("normalizer.json", "target_vocab.json")


class BorrowedIds(NamedTuple):
    """A vocabulary that the user gives for a folder which has none."""

    vocabulary: Vocabulary
    added: list[tuple[int, Token]]


class PieceVocabulary(Vocabulary):
    """A SentencePiece model, as one class numbers it."""

    def __init__(self, file: File, values: Json, cls: TokenizerClass, loader: Loader) -> None:
        super().__init__()
        self.file, self._numbering = file, (values, cls, loader)

    @property
    def model(self) -> SentencePieceModel:
        return self.file.parsed(SentencePieceModel)

    @cached_property
    def ids(self) -> dict[str, int]:
        pieces = quirks.pieces_in_id_order(self.model.pieces, *self._numbering)
        return self.file.parsed(_piece_ids) if pieces is self.model.pieces else by_position(pieces)

    @cached_property
    def size(self) -> int:
        return len(self._layout) + len(self.model) - 4

    @cached_property
    def _layout(self) -> list[str]:
        """What the class makes of four pieces, which shows all that it does to any number of them."""
        return quirks.pieces_in_id_order(["0", "1", "2", "3"], *self._numbering)

    @cached_property
    def scores(self) -> dict[str, float]:
        return dict(zip(self.model.pieces, self.model.scores, strict=True))

    @property
    def options(self) -> Json:
        return {"SentencePiece options": self.model.options, "SentencePiece symbols": dict(self.model.symbols)}

    def is_copy_of(self, other: Vocabulary) -> bool:
        return (
            isinstance(other, PieceVocabulary) and same_bytes(self.file, other.file) and self._layout == other._layout
        )


def _piece_ids(file: File) -> dict[str, int]:
    return by_position(file.parsed(SentencePieceModel).pieces)


def tokenizer_json(folder: Folder) -> TokenizerJson | None:
    file = folder.files.get(names.TOKENIZER)
    return None if file is None or file.is_pointer else file.parsed(TokenizerJson)


@cache
def needed_files(cls: TokenizerClass) -> tuple[str, ...]:
    return tuple(name for name in cls.files.values() if name not in _OPTIONAL)


def _own_files(folder: Folder, cls: TokenizerClass, loader: Loader) -> tuple[str, ...]:
    """What the class reads when it is not built from tokenizer.json."""
    if cls.rust and loader.generation == 5 and names.SENTENCEPIECE in folder and names.TOKENIZER not in folder:
        return (names.SENTENCEPIECE,)
    return needed_files(cls)


def missing_files(folder: Folder, cls: TokenizerClass, loader: Loader) -> list[str]:
    own = _own_files(folder, cls, loader)
    return [names.TOKENIZER] if cls.rust and not own else [name for name in own if name not in folder]


def absent_vocabulary(folder: Folder, cls: TokenizerClass, loader: Loader) -> LoadFailure | None:
    """Why the folder, as it is on disk, tells this class nothing of its vocabulary."""
    reads_json = cls.rust or names.DECODER not in folder.config
    own = () if cls.rust and names.TOKENIZER in folder else needed_files(cls) or any_vocabulary(folder)
    for name in (*([names.TOKENIZER] if reads_json else []), *own):
        if name in folder and folder[name].is_pointer:
            return LoadFailure(Cause.NO_VOCABULARY, f"{name} is a Git LFS pointer, not the file itself", name)
    needs_one = cls.rust or cls.files or cls.name in ("PreTrainedTokenizer", "PythonBackend")
    if needs_one and names.TOKENIZER not in folder and not any_vocabulary(folder):
        options = [*([names.TOKENIZER] if cls.rust else []), some(needed_files(cls))]
        wanted = " or ".join(filter(None, options)) or "a vocabulary file"
        return LoadFailure(Cause.NO_VOCABULARY, f"there is no vocabulary: it needs {wanted}", names.CONFIG)
    return None


def any_vocabulary(folder: Folder) -> list[str]:
    """The vocabulary files other than tokenizer.json, usual names first."""
    usual = (names.VOCAB_JSON, names.VOCAB_TXT, *names.SENTENCEPIECE_NAMES)
    others = (name for name in folder.files if name.endswith((".model", ".tiktoken")) and name not in usual)
    return [*(name for name in usual if name in folder), *others]


def vocabulary_in(folder: Folder, values: Json, cls: TokenizerClass, loader: Loader) -> Vocabulary | None:
    """The vocabulary in the class's own files, or None where they hold none that tokmig can read."""
    own = [name for name in _own_files(folder, cls, loader) if name in folder]
    stands_in = cls.name in ("PreTrainedTokenizer", "PythonBackend")
    for name in any_vocabulary(folder) if stands_in else sorted(own, key=lambda name: name != names.VOCAB_JSON):
        file = folder[name]
        if name == names.VOCAB_JSON:
            return _for_language(file, values.get("target_lang"), folder.files.get(names.MERGES))
        if name == names.VOCAB_TXT:
            return Deferred(file, LineVocabulary)
        if name.endswith(".tiktoken") or (
            name == names.SENTENCEPIECE and (stands_in or cls.rust) and is_tiktoken(file)
        ):
            return file.parsed(tiktoken_vocabulary)
        if name.endswith(".model"):
            return PieceVocabulary(file, values, cls, loader)
    return None


def _for_language(file: File, language: object, merges: File | None) -> Vocabulary:
    if isinstance(language, str) and isinstance(nested := file.json.get(language), dict):
        return Vocabulary(nested)
    return Deferred(file, json_vocabulary, merges)
