"""Vocabularies, in which a few special tokens can be looked up without building the whole table."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

from migrator import limits
from migrator.errors import FileError
from migrator.formats import jsontext
from migrator.formats.failed_downloads import is_empty, refuse_empty, refuse_failed_download, refuse_stand_in
from migrator.formats.folder import File, same_bytes
from migrator.model import Token

# A token that would get this id or a higher one has an id that no file can tell.
UNKNOWN_IDS = limits.HIGHEST_ID + 1
Merge = tuple[str, str]

# After this many lookups, building the whole table costs less than searching for more.
MOST_SCANS = 16


class Vocabulary:
    """Token texts and their ids. A subclass gives `ids`, and may answer `_peek` more cheaply."""

    def __init__(self, ids: dict[str, int] | None = None) -> None:
        self._found: dict[str, int] = {}
        if ids is not None:
            self.ids = self._found = ids

    @cached_property
    def ids(self) -> dict[str, int]:
        raise NotImplementedError

    @cached_property
    def size(self) -> int:
        return len(self.ids)

    @property
    def merges(self) -> list[Merge] | None:
        """None where the model has none."""
        return None

    @property
    def scores(self) -> dict[str, float]:
        return {}

    @property
    def shadowed(self) -> dict[int, str]:
        """The ids whose text comes again under a later id. They still decode, and still count."""
        return {}

    @property
    def options(self) -> dict[str, Any]:
        """Whatever else in the vocabulary's file decides how text is split."""
        return {}

    def is_copy_of(self, other: "Vocabulary") -> bool:
        """True only where the same tokens, merges, scores and options are plain without comparing them."""
        return self is other

    def id_of(self, text: str) -> int | None:
        if (found := self._found.get(text)) is not None:
            return found
        if "ids" not in self.__dict__ and (found := self._peek(text)) is not None:
            self._found[text] = found
            return found
        self._found = self.ids
        return self._found.get(text)

    def _peek(self, text: str) -> int | None:
        return None


class StatedVocabulary(Vocabulary):
    """Stands in for a missing vocabulary. Stated ids are taken as true, and other tokens follow from `size`."""

    def __init__(self, table: dict[int, Token], size: int = UNKNOWN_IDS) -> None:
        super().__init__({token.content: token_id for token_id, token in table.items()})
        self.size = size


def by_position(texts: Sequence[str]) -> dict[str, int]:
    return dict(zip(texts, range(len(texts)), strict=True))


def shadowed_ids(texts: Sequence[str], ids: dict[str, int]) -> dict[int, str]:
    return {} if len(texts) == len(ids) else {i: text for i, text in enumerate(texts) if ids[text] != i}


class Deferred(Vocabulary):
    """A file's vocabulary, which is not read until a lookup needs it."""

    def __init__(self, file: File, parser: Callable[[File], Vocabulary], merges: File | None = None) -> None:
        super().__init__()
        self._file, self._parser, self._merges = file, parser, merges

    @property
    def merges(self) -> list[Merge] | None:
        if self._merges is None:
            return None
        refuse_lost_merges(self._merges, self)
        return self._read_merges(self._merges)

    def _read_merges(self, file: File) -> list[Merge]:
        return file.parsed(merges_of)

    @cached_property
    def ids(self) -> dict[str, int]:
        return self._file.parsed(self._parser).ids

    def is_copy_of(self, other: Vocabulary) -> bool:
        if not (isinstance(other, Deferred) and same_bytes(self._file, other._file)):
            return False
        is_read_alike = self._parser is other._parser or (
            self._file.parsed(self._parser) is self._file.parsed(other._parser)
        )
        return is_read_alike and same_bytes(self._merges, other._merges)

    def id_of(self, text: str) -> int | None:
        return self._file.parsed(self._parser).id_of(text)


class LineVocabulary(Vocabulary):
    """`vocab.txt`: a token a line."""

    def __init__(self, file: File, text: str | None = None) -> None:
        """`text` is for a reader that makes other lines of the file than Python does."""
        super().__init__()
        refuse_failed_download(file)
        self._lines = "\n" + (_as_loaders_read(file) if text is None else text).removesuffix("\n") + "\n"
        if self._lines.endswith(" \n") and self._lines.count(" \n") == self._lines.count("\n") - 1:
            cause = "every line ends in a space, which transformers 4 takes for part of the token"
            raise FileError(cause, file.place, "Remove the spaces")

    @cached_property
    def ids(self) -> dict[str, int]:
        return by_position(self._lines[1:-1].split("\n"))

    @cached_property
    def shadowed(self) -> dict[int, str]:
        texts = self._lines[1:-1].split("\n")
        return {} if len(set(texts)) == len(texts) else shadowed_ids(texts, self.ids)

    def _peek(self, text: str) -> int | None:
        at = self._lines.rfind(f"\n{text}\n") if len(self._found) < MOST_SCANS and "\n" not in text else -1
        return None if at < 0 else self._lines.count("\n", 0, at)


def halves(merge: str) -> Merge:
    """With a second space, `tokenizers` refuses the merge, so it must not pass for any pair."""
    left, _, right = merge.partition(" ")
    return (merge, "") if " " in right else (left, right)


def splits(token: str, known: Mapping[str, int]) -> list[Merge]:
    """The ways to make a token of two others."""
    return [(token[:at], token[at:]) for at in range(1, len(token)) if token[:at] in known and token[at:] in known]


def refuse_lost_merges(file: File, vocabulary: Vocabulary) -> None:
    """Loaders take an empty file for no merges. That is right only where no token is made of two others."""
    refuse_stand_in(file)
    if is_empty(file) and any(splits(token, vocabulary.ids) for token in vocabulary.ids):
        refuse_empty(file)


def marked_text(file: File) -> str:
    refuse_stand_in(file)
    return file.text_with_mark


def _as_loaders_read(file: File) -> str:
    return jsontext.with_plain_line_ends(marked_text(file))


def merges_of(file: File) -> list[Merge]:
    lines = _as_loaders_read(file).split("\n")
    return [line.partition(" ")[::2] for line in lines[lines[0].startswith("#version") :] if line]
