"""`remove`: drops added tokens, unless another id would move or something needs them."""

from collections.abc import Iterator

from migrator.errors import did_you_mean
from migrator.formats import names
from migrator.formats.chat_templates import by_name
from migrator.model import TokenSet
from migrator.preset.layers import Spec
from migrator.preset.numbering import Numbering
from migrator.readers.llama_cpp.tokenizer import AnyTokenizer
from migrator.templating.token_text import any_of
from migrator.wording import quoted, some_tokens


def remove(numbering: Numbering, specs: list[Spec]) -> dict[str, Spec]:
    """Returns what was removed, each with its entry."""
    removals = {text: spec for spec in specs for text in spec.texts() if text not in numbering.spent}
    for text, spec in removals.items():
        if text in numbering.tokens:
            continue
        if numbering.has(text):
            raise spec.error(f"{quoted(text)} is part of the vocabulary, and only an added token can be removed")
        raise spec.error(f"there is no token {quoted(text)} to remove", did_you_mean(text, numbering.tokens))
    numbering.remove(removals)
    return removals


def refuse_if_named_again(numbering: Numbering, removals: dict[str, Spec]) -> None:
    """Called once the rest of the same file is applied."""
    for role, text in numbering.roles.items():
        if text in removals:
            hint = f"Give `{role}` another token under `roles`"
            raise removals[text].error(f"{quoted(text)} cannot be removed: it is the {role} token", hint)
    for text, spec in removals.items():
        if text in numbering.tokens:
            raise spec.error(f"{quoted(text)} is both removed and added", "To change its flags, only restate it")


def refuse_if_needed(numbering: Numbering, tokens: TokenSet, base: AnyTokenizer | None) -> None:
    gone = {text: removal for text, removal in numbering.removed.items() if numbering.is_removed(text)}
    if not gone:
        return
    templates = by_name(tokens.settings.get("chat_template"))
    if base and templates == by_name(base.tokens.settings.get("chat_template")):
        templates["processor"] = str(base.folder.json(names.PROCESSOR_TEMPLATE).get("chat_template", ""))
    written = "\n".join(templates.values())
    # A longer token that merely holds a removed one is no use of it.
    for text in any_of(text for text in (*gone, *tokens.tokens) if text in written).findall(written):
        if text in gone and not text.isspace():
            hint = "Give a `chat_template` that does without it"
            raise gone[text][1].error(f"{quoted(text)} cannot be removed: the chat template uses it", hint)
    automatic = {*base.reading.automatic_ids.before, *base.reading.automatic_ids.after} if base else set()
    for text, (token_id, spec) in gone.items():
        if base and token_id in automatic and text not in base.tokens.roles.values():
            raise spec.error(f"{quoted(text)} cannot be removed: the tokenizer adds it to every text")


def notes(numbering: Numbering) -> Iterator[str]:
    gone = {text: token_id for text, (token_id, _) in numbering.removed.items() if numbering.is_removed(text)}
    if kept := [text for text in gone if numbering.has(text)]:
        yield f"no longer matched whole, but still in the vocabulary so that no id moves: {some_tokens(kept)}"
    reused = [numbering.owners[i] for i in gone.values() if i in numbering.owners and i not in numbering.fillers]
    if reused:
        yield f"a removed token's id, and with it its row in the model, goes to {some_tokens(reused)}"
