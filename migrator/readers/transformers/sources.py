"""Where a class gets its vocabulary."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from migrator.formats import names
from migrator.formats.folder import File, Folder
from migrator.formats.json_vocabulary import json_vocabulary
from migrator.formats.jsontext import with_plain_line_ends
from migrator.formats.library_lines import library_merges, library_vocabulary
from migrator.formats.ranks import tekken_ranks, tiktoken_ranks
from migrator.formats.sentencepiece_model import SentencePieceModel, is_tiktoken
from migrator.formats.tokenizer_json import TokenizerJson
from migrator.formats.vocabulary import Deferred, LineVocabulary, Merge, Vocabulary
from migrator.model import Token
from migrator.readers.failures import Cause, LoadFailure
from migrator.readers.transformers import classes
from migrator.readers.transformers.classes import TokenizerClass
from migrator.readers.transformers.families import family_of
from migrator.readers.transformers.families.family import Call
from migrator.readers.transformers.pieces import MergeOrder, PieceVocabulary
from migrator.wording import some


class BorrowedIds(NamedTuple):
    """A vocabulary that the user gives for a folder which has none."""

    vocabulary: Vocabulary
    added: list[tuple[int, Token]]


def tokenizer_json(folder: Folder) -> TokenizerJson | None:
    file = folder.files.get(names.TOKENIZER)
    return None if file is None or file.is_pointer else file.parsed(TokenizerJson)


def own_files(folder: Folder, call: Call) -> tuple[str, ...]:
    """What the class reads when it is not built from tokenizer.json."""
    needed = family_of(call.cls).files(call)
    if call.cls.rust and names.TOKENIZER not in folder and (call.loader.generation == 5 or not call.cls.slow):
        # These take the place of the class's own vocabulary file.
        for name in (names.SENTENCEPIECE, names.TEKKEN):
            if name in folder and call.loader.converts_tiktoken:
                return (name,)
    return needed


def missing_files(folder: Folder, call: Call) -> list[str]:
    own = own_files(folder, call)
    return [names.TOKENIZER] if call.cls.rust and not own else [name for name in own if name not in folder]


def absent_vocabulary(folder: Folder, call: Call) -> LoadFailure | None:
    """Why the folder, as it is on disk, tells this class nothing of its vocabulary."""
    cls, needed = call.cls, family_of(call.cls).files(call)
    reads_json = cls.rust or names.DECODER not in folder.config
    own = () if cls.rust and names.TOKENIZER in folder else needed or any_vocabulary(folder)
    for name in (*([names.TOKENIZER] if reads_json else []), *own):
        if name in folder and folder[name].is_pointer:
            return LoadFailure(Cause.NO_VOCABULARY, f"{name} is a Git LFS pointer, not the file itself", name)
    needs_one = cls.rust or needed or _stands_in(cls)
    if needs_one and not (
        any(n in folder for n in (names.TOKENIZER, names.PROPHETNET, *needed)) or any_vocabulary(folder)
    ):
        options = [*([names.TOKENIZER] if cls.rust else []), some(needed)]
        wanted = " or ".join(filter(None, options)) or "a vocabulary file"
        return LoadFailure(Cause.NO_VOCABULARY, f"there is no vocabulary: it needs {wanted}", names.CONFIG)
    return None


def _stands_in(cls: TokenizerClass) -> bool:
    return cls.name in ("PreTrainedTokenizer", "PythonBackend")


def any_vocabulary(folder: Folder) -> list[str]:
    """The vocabulary files other than tokenizer.json, usual names first."""
    usual = (names.VOCAB_JSON, names.VOCAB_TXT, *names.SENTENCEPIECE_NAMES, names.TEKKEN)
    others = (name for name in folder.files if name.endswith((".model", ".tiktoken")) and name not in usual)
    return [*(name for name in usual if name in folder), *others]


def vocabulary_in(folder: Folder, call: Call) -> Vocabulary | None:
    """The vocabulary in the class's own files, or None where they hold none that tokmig can read."""
    cls, family = call.cls, family_of(call.cls)
    if (found := family.own_vocabulary(folder, call)) is not None:
        return found
    own = [name for name in own_files(folder, call) if name in folder]
    by_library = cls.rust and call.loader.generation == 5
    for name in any_vocabulary(folder) if _stands_in(cls) else sorted(own, key=lambda name: name != names.VOCAB_JSON):
        file = folder[name]
        if name in (names.VOCAB_JSON, "vocab-src.json"):
            merges = folder.files.get(names.MERGES) if names.MERGES in own or _stands_in(cls) else None
            if merges and cls.rust and cls.slow:
                return _MergedInPython(file, merges, family.merge_lines)
            return _MergedInLibrary(file, merges) if merges and by_library else Deferred(file, json_vocabulary, merges)
        if name in (names.VOCAB_TXT, names.PROPHETNET):
            return Deferred(file, library_vocabulary if by_library else LineVocabulary)
        if name == names.TEKKEN:
            return file.parsed(tekken_ranks)
        if name.endswith(".tiktoken") or (
            name == names.SENTENCEPIECE and (_stands_in(cls) or cls.rust) and is_tiktoken(file)
        ):
            return file.parsed(tiktoken_ranks)
        if name.endswith(".model"):
            return pieces_for(file, call)
    return None


def pieces_for(file: File, call: Call) -> PieceVocabulary:
    cls, loader = call.cls, call.loader
    order: MergeOrder | None = None
    swaps_models = loader.generation == 5 and not loader.follows_piece_model
    if cls.rust and (cls.model == "BPE" if cls.model else file.parsed(SentencePieceModel).is_bpe != swaps_models):
        is_generic = cls is classes.generic(loader) and loader.follows_piece_model
        order = "score" if loader.generation == 4 else "ordinary score" if is_generic else "id"
    return PieceVocabulary(file, family_of(cls).piece_layout(call), order)


class _MergedInLibrary(Deferred):
    def __init__(self, file: File, merges: File) -> None:
        super().__init__(file, json_vocabulary, merges)

    def _read_merges(self, file: File) -> list[Merge]:
        return file.parsed(library_merges)

    def is_copy_of(self, other: Vocabulary) -> bool:
        return isinstance(other, _MergedInLibrary) and super().is_copy_of(other)


class _MergedInPython(Deferred):
    """transformers 4 converts a Python tokenizer, which has its own way to read merges.txt."""

    def __init__(self, file: File, merges: File, taken: Callable[[list[str]], list[str]]) -> None:
        super().__init__(file, json_vocabulary, merges)
        self._merges_file, self._taken = merges, taken

    def _read_merges(self, file: File) -> list[Merge]:
        return self._taken_merges

    @cached_property
    def _taken_merges(self) -> list[Merge]:
        lines = self._taken(with_plain_line_ends(self._merges_file.text).split("\n"))
        return list(dict.fromkeys(line.strip().partition(" ")[::2] for line in lines))

    def is_copy_of(self, other: Vocabulary) -> bool:
        return isinstance(other, _MergedInPython) and self._taken == other._taken and super().is_copy_of(other)
