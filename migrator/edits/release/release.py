"""A release while it is being built."""

from dataclasses import dataclass, field

from migrator.compare.portability import Verdict
from migrator.compare.proof import Edit
from migrator.edits.release.model_ids import ModelNotes


@dataclass
class Release:
    """`verdict` says whether all readers agree on it. It is None where the preset changes nothing."""

    edit: Edit
    notes: list[str] = field(default_factory=list)
    verdict: Verdict | None = None
    # Those of `notes` that are about the base's model.
    model_notes: ModelNotes = field(default_factory=ModelNotes)
