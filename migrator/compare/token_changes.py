"""What became of each token from one release to the next."""

from dataclasses import dataclass, field
from typing import Self

from migrator.compare.compatibility import meanings
from migrator.formats.reserved_slots import is_reserved_slot
from migrator.readers.reading import Reading


@dataclass
class TokenChanges:
    """`before` and `after` are each id's text. The lists hold ids in order: new ones for `added`, else old ones."""

    before: dict[int, str]
    after: dict[int, str]
    added: list[int] = field(default_factory=list)
    renamed: list[int] = field(default_factory=list)
    removed: list[int] = field(default_factory=list)
    # Old id to new id.
    moved: dict[int, int] = field(default_factory=dict)

    @classmethod
    def between(cls, old: Reading, new: Reading) -> Self:
        known = old.knows_vocabulary and new.knows_vocabulary
        changes = cls(meanings(old, known), meanings(new, known))
        before, after = changes.before, changes.after
        old_texts, new_ids = set(before.values()), {text: token_id for token_id, text in after.items()}
        for token_id in sorted(i for i in before if after.get(i) != before[i]):
            if before[token_id] in new_ids:
                changes.moved[token_id] = new_ids[before[token_id]]
            elif token_id in after and after[token_id] not in old_texts:
                changes.renamed.append(token_id)
            else:
                changes.removed.append(token_id)
        renamed = set(changes.renamed)
        changes.added = sorted(i for i, text in after.items() if text not in old_texts and i not in renamed)
        return changes

    @property
    def broken(self) -> int:
        """How many old ids no longer have their text, not counting reserved slots that got a name."""
        return len(self.moved) + len(self.removed) + sum(not is_reserved_slot(self.before[i]) for i in self.renamed)
