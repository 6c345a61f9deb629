"""`verify --compatible`: whether every old id still means the same."""

from migrator.compare.differences import Difference, Unequal
from migrator.formats.reserved_slots import is_reserved_slot
from migrator.readers.reading import Reading
from migrator.wording import quoted


def meanings(reading: Reading, with_vocabulary: bool) -> dict[int, str]:
    """The text of each id."""
    texts = {token_id: text for text, token_id in reading.vocabulary.ids.items()} if with_vocabulary else {}
    texts |= reading.vocabulary.shadowed if with_vocabulary else {}
    return texts | {token_id: text for text, token_id in reading.ids.items()}


def changed_ids(old: Reading, new: Reading) -> tuple[list[Difference], list[str]]:
    known = old.knows_vocabulary and new.knows_vocabulary
    return changed_meanings(meanings(old, known), meanings(new, known))


def changed_meanings(before: dict[int, str], after: dict[int, str]) -> tuple[list[Difference], list[str]]:
    """The ids whose meaning changed, and notes on what is allowed: slots that got a name, and tokens appended."""
    old_texts = set(before.values())
    named = {
        token_id
        for token_id, text in before.items()
        if after.get(token_id, text) != text and is_reserved_slot(text) and after[token_id] not in old_texts
    }
    rows = Unequal()
    kept = [token_id for token_id in before if token_id not in named]
    rows.add("meaning", {i: before[i] for i in kept}, {i: after[i] for i in kept if i in after})
    notes = [f"slot {i}: {quoted(before[i])} is now {quoted(after[i])}" for i in sorted(named)[:20]]
    if appended := len(after.keys() - before.keys()):
        notes.append(f"tokens appended: {appended:,}")
    elif before.keys() - after.keys():
        notes.append("the second has fewer tokens; name the older tokenizer first")
    return rows.differences(), notes
