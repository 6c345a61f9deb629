"""Renders chat templates as transformers does."""

from collections.abc import Mapping

from migrator.formats.jsontext import Json


def prompts(template: str, roles: Mapping[str, str], talks: list[Json], place: str) -> list[str | None]:
    """What the template prints for each talk, or None where it refuses."""
    from migrator.templating.sandbox import render

    shared = {f"{role}_token": text for role, text in roles.items()} | {"add_generation_prompt": True}
    texts = render(template, [shared | talk for talk in talks], place, for_chat=True)
    return [text if isinstance(text, str) else None for text in texts]
