"""Beside a decoder, transformers ignores the legacy files. Ollama reads them, and a save by 5.x revives them."""

from collections.abc import Iterator

from migrator.edits import declaring
from migrator.formats import names, spelling
from migrator.formats.folder import Folder
from migrator.formats.jsontext import Json
from migrator.readers.transformers.arguments import declarations
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.rule import Problem, Rule
from migrator.wording import quoted, some_tokens

_HARM = "Tools that read this file get other tokens than transformers does"


def _in_map(checked: CheckedFolder) -> Iterator[str]:
    reading, legacy_map = checked.reading, declarations(checked.folder, names.MAP)
    for key, value in legacy_map.items():
        text = spelling.text_of(value) if key in names.ROLE_KEYS else None
        if text and text != (now := reading.roles.get(key.removesuffix("_token"))):
            yield f"`{key}` is {quoted(text)} here, but {quoted(now) if now else 'unset'} in the config"
    known = {token.content for token in reading.table.values()}
    if unknown := [
        text for item in legacy_map.get(names.LIST) or () if (text := spelling.text_of(item) or "") not in known
    ]:
        yield f"this file lists {some_tokens(unknown)}, and the config does not"


def _in_added(checked: CheckedFolder) -> Iterator[str]:
    if names.ADDED in checked.folder:
        decoder = checked.folder[names.CONFIG].parsed(spelling.decoder_of)
        for text, token_id in checked.folder[names.ADDED].parsed(spelling.added_ids_of).items():
            now = checked.reading.id_of(text)
            if now != token_id and not (token_id in decoder and decoder[token_id].content == text):
                yield f"{quoted(text)} is {token_id} here, but {'no token' if now is None else now} by the config"


def _stale(checked: CheckedFolder) -> dict[str, str]:
    if not checked.has_decoder:
        return {}
    first = {names.MAP: next(_in_map(checked), None), names.ADDED: next(_in_added(checked), None)}
    return {name: evidence for name, evidence in first.items() if evidence}


def _only_record(checked: CheckedFolder) -> list[str]:
    """Tokens of added_tokens.json whose text and id are both news to the config, which may be what lost them."""
    reading = checked.reading
    added = checked.folder[names.ADDED].parsed(spelling.added_ids_of)
    taken = {*reading.table, *reading.vocabulary.ids.values()}
    return [text for text, token_id in added.items() if reading.id_of(text) is None and token_id not in taken]


def find(checked: CheckedFolder) -> Iterator[Problem]:
    for name, evidence in _stale(checked).items():
        if name == names.ADDED and (alone := _only_record(checked)):
            evidence = f"no other file has {some_tokens(alone)}, by text or by id"
            yield Problem(name, evidence, _HARM, "Add them with `tokmig generate`, or remove them here", fixable=False)
        else:
            yield Problem(name, evidence, _HARM, "Write it again from the config")


def fix(checked: CheckedFolder) -> Folder:
    folder, tokenizer = checked.folder, checked.tokenizer
    fresh: dict[str, Json] = declaring.legacy_files(tokenizer, tokenizer.tokens)
    for problem in find(checked):
        if problem.fixable:
            folder = folder.with_json(problem.file, fresh[problem.file])
    return folder


RULE = Rule(
    "beside a decoder, the map or added_tokens.json gives other token text or ids than the config",
    "warning",
    find,
    fix,
    order=68,
)
