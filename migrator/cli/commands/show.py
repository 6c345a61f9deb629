"""`tokmig show`."""

import migrator
from migrator.cli import options, single


def show(path: options.Path, as_json: options.AsJson = False) -> None:
    """Show the roles, ids and flags of a tokenizer, GGUF file or preset."""
    from migrator.cli import tables

    overview = single.value_of(lambda: migrator.show(path), path, as_json)
    (tables.say_overview_json if as_json else tables.say_overview)(overview)
