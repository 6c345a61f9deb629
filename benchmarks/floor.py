"""What a migration costs before it understands anything: start-up, reading the files, and the journalled write."""

import sys

from migrator.cli import main
from migrator.compare.proof import Edit
from migrator.edits.migrate.job import MigrationOptions
from migrator.formats import names
from migrator.results import Result


def unproved(_, folder, place):
    """Stands in for all the reading, planning and proving, and adds a blank line to the config."""
    if names.TOKENIZER in folder:
        assert folder[names.TOKENIZER].data
    edit = Edit(folder)
    edit.folder = folder.with_changes({names.CONFIG: folder[names.CONFIG].data + b"\n"})
    return edit, Result(place, "migrated")


MigrationOptions.plan = unproved
sys.argv[1:1] = ["migrate", "--jobs=1"]
main()
