"""`tokmig schema`."""

from migrator.cli import printing


def schema() -> None:
    """Print the JSON Schema of presets, for editors."""
    from migrator.formats import jsontext
    from migrator.preset.schema import json_schema

    printing.say_document(jsontext.dump(json_schema()).decode())
