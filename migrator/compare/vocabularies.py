"""Two vocabularies as rows to compare: ids, merges, scores and options."""

from itertools import zip_longest

from migrator.compare.differences import Unequal
from migrator.readers.reading import Reading


def add_vocabulary_rows(rows: Unequal, old: Reading, new: Reading) -> None:
    one, other = old.vocabulary, new.vocabulary
    if one.is_copy_of(other):
        return
    rows.add("vocabulary", _ids(old, new), _ids(new, old))
    if one.merges is not None and other.merges is not None and one.merges != other.merges:
        at = next(i for i, (left, right) in enumerate(zip_longest(one.merges, other.merges)) if left != right)
        sides = (
            {"number of merges": len(m), f"merge {at + 1}": m[at] if at < len(m) else None}
            for m in (one.merges, other.merges)
        )
        rows.add("merges", *sides)
    scores = one.scores, other.scores
    # Converters give the special pieces a score of their own choosing.
    moved = [p for p, score in scores[0].items() if abs(scores[1].get(p, score) - score) > 1e-4 and p not in old.ids]
    rows.add("score", *({f"score of {piece!r}": side[piece] for piece in moved} for side in scores))
    if one.options and other.options:
        rows.add("pipeline", one.options, other.options)


def _ids(reading: Reading, other: Reading) -> dict[str, int]:
    """Without the tokens that are added on both sides, which may or may not also be in the vocabulary."""
    ids = dict(reading.vocabulary.ids)
    for text in reading.ids.keys() & other.ids.keys():
        ids.pop(text, None)
    return ids
