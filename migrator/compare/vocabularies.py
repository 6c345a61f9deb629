"""Two vocabularies as rows to compare: ids, merges, scores and options."""

import math
from collections.abc import Collection
from itertools import zip_longest
from weakref import WeakKeyDictionary

from migrator.compare.differences import Unequal
from migrator.formats.vocabulary import Merge, Vocabulary

# Loading and saving with `tokenizers` can move a score's last digit.
_LAST_DIGIT = 1e-15
# Most loaders share one vocabulary, so each pair is compared once, and remembered for as long as both exist.
_compared: WeakKeyDictionary[Vocabulary, WeakKeyDictionary[Vocabulary, Unequal]] = WeakKeyDictionary()


def add_vocabulary_rows(rows: Unequal, old: Vocabulary, new: Vocabulary, added: Collection[str] = ()) -> None:
    """Tokens that are `added` on both sides may or may not be in the vocabulary, with a score of any choosing."""
    if old.is_copy_of(new):
        return
    known = _compared.setdefault(old, WeakKeyDictionary())
    if new not in known:
        known[new] = _unequal(old, new)
    skipped = {"vocabulary": set(added), "score": set(map(_score_key, added))}
    for aspect in known[new].old:
        sides = known[new].old[aspect], known[new].new[aspect]
        rows.add(aspect, *({key: side[key] for key in side if key not in skipped.get(aspect, ())} for side in sides))


def _score_key(piece: str) -> str:
    return f"score of {piece!r}"


def _unequal(old: Vocabulary, new: Vocabulary) -> Unequal:
    rows = Unequal()
    rows.add("vocabulary", old.ids, new.ids)
    rows.add("vocabulary", old.shadowed, new.shadowed)
    add_merge_rows(rows, old.merges or [], new.merges or [])
    before, after = old.scores, new.scores
    if before != after:
        moved = [p for p in before if p in after and not math.isclose(before[p], after[p], rel_tol=_LAST_DIGIT)]
        rows.add("score", *({_score_key(piece): side[piece] for piece in moved} for side in (before, after)))
    if old.options and new.options:
        rows.add("pipeline", old.options, new.options)
    return rows


def add_merge_rows(rows: Unequal, old: list[Merge], new: list[Merge]) -> None:
    """Only the first merge that differs: one more or less shifts all that follow."""
    if old != new:
        at = next(i for i, (left, right) in enumerate(zip_longest(old, new)) if left != right)
        rows.add("merges", {"number of merges": len(old)}, {"number of merges": len(new)})
        rows.add("merges", *({f"merge {at + 1}": side[at]} if at < len(side) else {} for side in (old, new)))
