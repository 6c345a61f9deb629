"""The chat templates that the mended file gets."""

from collections.abc import Mapping

from migrator.edits.rename.renamed_prompts import refuse_changed_prompts
from migrator.errors import TokmigError
from migrator.formats import names
from migrator.formats.chat_templates import inline_template
from migrator.formats.folder import Folder
from migrator.model import TokenSet
from migrator.templating import token_text
from migrator.templating.chat import try_template
from migrator.wording import quoted


def renamed(templates: dict[str, str], pairs: Mapping[str, str], tokens: TokenSet, place: str) -> dict[str, str]:
    """Templates that were written for `tokens`, proved to print the same prompts under the new names."""
    if not (templates and pairs):
        return templates
    new = {name: token_text.renamed(text, pairs, tokens.tokens) for name, text in templates.items()}
    before, after = (
        Folder(place, {}).with_json(names.CONFIG, {"chat_template": inline_template(side)}) for side in (templates, new)
    )
    refuse_changed_prompts(before, after, tokens, pairs)
    return new


def refuse_broken(templates: Mapping[str, str], roles: Mapping[str, str], place: str) -> None:
    for name, text in templates.items():
        failure = try_template(text, roles, place).failure
        if failure and failure.kind == "syntax":
            raise TokmigError(f"the chat template {quoted(name)} is broken ({failure})", place, "Correct it first")
