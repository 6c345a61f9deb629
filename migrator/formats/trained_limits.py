"""The limits on a vocabulary whose merges tokmig works out, which takes time by the square of a token's length."""

from collections.abc import Iterable, Sized

from migrator import limits
from migrator.errors import LimitError


def check_count(count: int, place: str) -> None:
    if count > limits.TRAINED_TOKENS:
        raise LimitError(f"the vocabulary is past the limit of {limits.TRAINED_TOKENS:,} tokens", place)


def check_lengths(tokens: Iterable[Sized], place: str) -> None:
    lengths = list(map(len, tokens))
    if max(lengths, default=0) > limits.TOKEN_CHARACTERS:
        raise LimitError(f"a token is longer than the limit of {limits.TOKEN_CHARACTERS:,} characters", place)
    if sum(lengths) > limits.ALL_TOKEN_CHARACTERS:
        raise LimitError(f"the tokens' text is past the limit of {limits.ALL_TOKEN_CHARACTERS:,} characters", place)
