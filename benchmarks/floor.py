"""`tokmig migrate` with no loader predicted and no proof: it starts, parses, looks ids up and writes."""

import sys

from migrator.cli import main
from migrator.compare.proof import Edit
from migrator.edits.migrate.job import MigrationOptions
from migrator.formats import names, spelling
from migrator.formats.tokenizer_json import TokenizerJson
from migrator.results import Result


def unproved(_, folder, place):
    """Copies the map and tokenizer.json's added tokens into the config, which is the least that a migration does."""
    table = {}
    if names.TOKENIZER in folder:
        file = folder[names.TOKENIZER].parsed(TokenizerJson)
        table = {file.vocabulary.id_of(token.content) or stated: token for stated, token in file.added}
    config = folder.config | folder.json(names.MAP) | {names.DECODER: spelling.as_decoder(table)}
    edit = Edit(folder)
    edit.folder = folder.with_json(names.CONFIG, config)
    return edit, Result(place, "migrated")


MigrationOptions.plan = unproved
sys.argv[1:1] = ["migrate", "--jobs=1"]
main()
