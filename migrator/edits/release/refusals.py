"""A release that would not load, or whose chat template does not render, is never written."""

from collections.abc import Mapping

from migrator.errors import TokmigError
from migrator.formats import names
from migrator.formats.chat_templates import by_name
from migrator.formats.folder import Folder
from migrator.formats.jsontext import Json
from migrator.model import TokenSet
from migrator.readers.loading import load_error
from migrator.readers.tokenizer import Tokenizer
from migrator.readers.transformers import classes, sources
from migrator.readers.transformers.pieces import PieceVocabulary
from migrator.wording import quoted


def refuse_unknown_numbering(base: Tokenizer, tokens: TokenSet) -> None:
    reading = base.reading
    may_renumber = isinstance(reading.vocabulary, PieceVocabulary) or (reading.refusal and not reading.cls.rust)
    if tokens.unnumbered or (may_renumber and not reading.verified):
        name = classes.declared_name(base.folder) or "a folder that names no class"
        cause = f"tokmig does not know how {name} numbers its tokens, and so cannot add any"
        hint = f"Use a base that has a {names.TOKENIZER}"
        if not classes.declared_name(base.folder):
            hint += f", or give `{names.CLASS}` under `config`"
        raise TokmigError(cause, base.folder.place, hint)


def refuse_adding_absent_roles(old: TokenSet, new: TokenSet, changed_settings: Json, place: str) -> None:
    """Only where the preset sets the flag or takes the role away. A base's own idle flag is no reason to refuse."""
    for role in ("bos", "eos"):
        flag = f"add_{role}_token"
        if new.settings.get(flag) and role not in new.roles and (flag in changed_settings or role in old.roles):
            hint = f"Give `{role}` a token under `roles`, or set `{flag}: false` under `config`"
            raise TokmigError(f"`{flag}` is true, but there is no {role} token to add", place, hint)


def refuse_unloadable(folder: Folder) -> None:
    """A repository's own code may load what no class of transformers does."""
    if classes.has_own_code(folder):
        return
    release, file = Tokenizer.of(folder), sources.tokenizer_json(folder)
    if not release.readings.working:
        cause = f"the release would not load in any supported transformers version: {release.reading.refusal}"
        raise TokmigError(cause, folder.place, "`tokmig check` lists what is wrong with the base")
    if file and release.reading.in_rust and (error := load_error(file)):
        cause = f"the release would not load, since `tokenizers` refuses this: {error}"
        raise TokmigError(cause, file.place, "Export or download the base's file again")


def refuse_broken_templates(tokens: TokenSet, place: str, of_base: Mapping[str, str]) -> None:
    """A base's template that turns every sample down may only want input of its own kind, and is let through."""
    templates = by_name(tokens.settings.get("chat_template"))
    if not templates:
        return
    from migrator.templating.chat import try_template

    for name, template in templates.items():
        is_inherited = template == of_base.get(name)
        hint = "It comes from the base; give the preset a `chat_template`" if is_inherited else "Mend the template"
        if "default" not in templates:
            raise TokmigError("no chat template is named `default`, so `apply_chat_template` would raise", place, hint)
        failure = try_template(template, tokens.roles, place).failure
        is_spared = is_inherited and failure and (name != "default" or failure.kind == "refusal")
        if failure and (failure.kind == "syntax" or not is_spared):
            which = "the chat template" if len(templates) == 1 else f"the chat template {quoted(name)}"
            raise TokmigError(f"{which} does not render: {failure}", place, hint)
