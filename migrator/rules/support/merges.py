"""What several rules ask of BPE merges."""

from collections.abc import Mapping

from migrator.formats.vocabulary import Merge
from migrator.wording import quoted


def is_merge_of(left: str, right: str, ids: Mapping[str, int], prefix_length: int) -> bool:
    """The right half loses the prefix that marks it as the middle of a word."""
    return left in ids and right in ids and left + right[prefix_length:] in ids


def broken_merge(merges: list[Merge], ids: Mapping[str, int], prefix_length: int = 0) -> str | None:
    for left, right in merges:
        if not is_merge_of(left, right, ids, prefix_length):
            line = f"{left} {right}" if right else left
            if not line.strip():
                return "one of the merges is blank"
            if line != line.strip(" "):
                return f"the merge {quoted(line)} has a space too many"
            return f"the merge {quoted(line)} is cut off, or not of two tokens of the vocabulary"
    return None
