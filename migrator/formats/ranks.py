"""Vocabularies that rank byte strings, tiktoken's and Mistral's `tekken.json`, as byte-level BPE."""

import base64
import binascii
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import msgspec

from migrator import limits
from migrator.errors import FileError, LimitError
from migrator.formats import byte_level, jsontext, trained_limits
from migrator.formats.failed_downloads import refuse_failed_download
from migrator.formats.folder import File
from migrator.formats.vocabulary import Merge, Vocabulary, by_position, splits

# How transformers splits text for any tiktoken file, which states no pattern of its own.
TIKTOKEN_PATTERN = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
# Before version 13, tekken.json may leave its special tokens unsaid, and they are these.
_USUAL_TEKKEN_TOKENS = (
    "<unk> <s> </s> [INST] [/INST] [AVAILABLE_TOOLS] [/AVAILABLE_TOOLS] [TOOL_RESULTS] [/TOOL_RESULTS] [TOOL_CALLS] "
    "[IMG] <pad> [IMG_BREAK] [IMG_END] [PREFIX] [MIDDLE] [SUFFIX] [SYSTEM_PROMPT] [/SYSTEM_PROMPT] [TOOL_CONTENT]"
)


class RankedVocabulary(Vocabulary):
    """`special` tokens take the first ids, and the ranks follow them."""

    def __init__(self, ranks: dict[str, int], pattern: str, special: Sequence[str] = ()) -> None:
        shifted = {text: rank + len(special) for text, rank in ranks.items()} if special else ranks
        super().__init__(by_position(special) | shifted)
        self._ranks, self.pattern, self.special = ranks, pattern, special

    @cached_property
    def merges(self) -> list[Merge]:
        ranks = self._ranks
        return [
            merge
            for token in sorted(ranks, key=ranks.__getitem__)
            for merge in sorted(splits(token, ranks), key=lambda merge: ranks[merge[0]])
        ]


def _rank_lines(file: File) -> dict[bytes, int]:
    """Lines of base64 bytes and their rank. Like tiktoken, this passes over empty lines, but not over one of spaces."""
    refuse_failed_download(file)
    data, ranks = file.utf8, {}
    trained_limits.check_count(max(data.count(b"\n"), data.count(b"\r")), file.place)
    for number, line in enumerate(data.splitlines(), 1):
        if line:
            try:
                piece, rank = line.split()
                ranks[base64.b64decode(piece)] = int(rank)
            except (ValueError, binascii.Error):
                cause = "this is not a tiktoken rank line" if line.strip() else "tiktoken refuses a line of spaces"
                raise FileError(cause, f"{file.place}:{number}") from None
    trained_limits.check_lengths(ranks, file.place)
    if not 0 <= min(ranks.values(), default=0) <= max(ranks.values(), default=0) <= limits.HIGHEST_ID:
        raise FileError(f"each rank must be from 0 to {limits.HIGHEST_ID:,}", file.place, "Export the file again")
    return ranks


def tiktoken_ranks(file: File) -> RankedVocabulary:
    return RankedVocabulary(
        {byte_level.spelt(token): rank for token, rank in _rank_lines(file).items()}, TIKTOKEN_PATTERN
    )


class _TekkenConfig(msgspec.Struct):
    pattern: str
    default_vocab_size: int | None = None
    default_num_special_tokens: int | None = None


class _TekkenToken(msgspec.Struct, gc=False):
    token_bytes: str


class _TekkenSpecial(msgspec.Struct):
    rank: int
    token_str: str


class _Tekken(msgspec.Struct):
    config: _TekkenConfig
    vocab: list[_TekkenToken]
    special_tokens: list[_TekkenSpecial] | None = None


def tekken_ranks(file: File) -> RankedVocabulary:
    try:
        tekken = msgspec.json.decode(file.utf8, type=_Tekken)
        named = _named(tekken.special_tokens)
        count = max(tekken.config.default_num_special_tokens or 0, len(named))
        size = tekken.config.default_vocab_size
        used = tekken.vocab[: None if size is None else size - count]
        trained_limits.check_count(len(used), file.place)
        texts = [byte_level.spelt(base64.b64decode(token.token_bytes)) for token in used]
    except (ValueError, RecursionError) as error:
        jsontext.explain(file.utf8, file.place)
        raise FileError(f"this is not Mistral's tokenizer format ({error})", file.place) from None
    trained_limits.check_lengths(texts, file.place)
    if count > limits.TOKENS:
        raise LimitError(f"the special tokens are past the limit of {limits.TOKENS:,}", file.place)
    return RankedVocabulary(by_position(texts), tekken.config.pattern, list(_filled(named, count)))


def _named(special: Iterable[_TekkenSpecial] | None) -> list[str]:
    if special is None:
        return _USUAL_TEKKEN_TOKENS.split()
    return [token.token_str for token in sorted(special, key=lambda token: token.rank)]


def _filled(named: list[str], count: int) -> Iterator[str]:
    yield from named
    yield from (f"<SPECIAL_{token_id}>" for token_id in range(len(named), count))
