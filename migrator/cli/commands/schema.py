"""`tokmig schema`."""

from migrator.cli import terminal


def schema() -> None:
    """Print the JSON Schema of presets, for editors."""
    from migrator.formats import jsontext
    from migrator.preset.schema import json_schema

    terminal.say_document(jsontext.dump(json_schema()).decode())
