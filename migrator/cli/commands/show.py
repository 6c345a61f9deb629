"""`tokmig show`."""

from typing import Annotated

from typer import Option

import migrator
from migrator.cli import options, single


def show(
    path: options.Path,
    chat: Annotated[
        bool, Option("--chat", help="Show sample conversations as the chat template renders them.")
    ] = False,
    as_json: options.AsJson = False,
) -> None:
    """Show the roles, ids and flags of a tokenizer, preset or GGUF."""
    if chat:
        from migrator.cli import chat_samples
        from migrator.commands.show_chat import show_chat

        samples = single.value_of(lambda: show_chat(path), path, as_json)
        (chat_samples.say_chat_json if as_json else chat_samples.say_chat)(samples)
    else:
        from migrator.cli import tables

        overview = single.value_of(lambda: migrator.show(path), path, as_json)
        (tables.say_overview_json if as_json else tables.say_overview)(overview)
