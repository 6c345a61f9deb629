"""Two vocabularies as rows to compare: ids, merges, scores and options."""

import math
from collections.abc import Collection
from itertools import zip_longest

from migrator.compare.differences import Unequal
from migrator.formats.vocabulary import Merge, Vocabulary

# Loading and saving with `tokenizers` can move a score's last digit.
_LAST_DIGIT = 1e-15


def add_vocabulary_rows(rows: Unequal, old: Vocabulary, new: Vocabulary, added: Collection[str] = ()) -> None:
    """Tokens that are `added` on both sides may or may not be in the vocabulary, with a score of any choosing."""
    if old.is_copy_of(new):
        return
    rows.add("vocabulary", *(_ids(vocabulary, added) for vocabulary in (old, new)))
    rows.add("vocabulary", old.shadowed, new.shadowed)
    add_merge_rows(rows, old.merges or [], new.merges or [])
    before, after = old.scores, new.scores
    if before != after:
        moved = [
            piece
            for piece in before
            if piece in after
            and piece not in added
            and not math.isclose(before[piece], after[piece], rel_tol=_LAST_DIGIT)
        ]
        rows.add("score", *({f"score of {piece!r}": side[piece] for piece in moved} for side in (before, after)))
    if old.options and new.options:
        rows.add("pipeline", old.options, new.options)


def add_merge_rows(rows: Unequal, old: list[Merge], new: list[Merge]) -> None:
    """Only the first merge that differs: one more or less shifts all that follow."""
    if old != new:
        at = next(i for i, (left, right) in enumerate(zip_longest(old, new)) if left != right)
        rows.add("merges", {"number of merges": len(old)}, {"number of merges": len(new)})
        rows.add("merges", *({f"merge {at + 1}": side[at]} if at < len(side) else {} for side in (old, new)))


def _ids(vocabulary: Vocabulary, added: Collection[str]) -> dict[str, int]:
    ids = dict(vocabulary.ids)
    for text in added:
        ids.pop(text, None)
    return ids
