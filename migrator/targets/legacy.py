"""special_tokens_map.json, and added_tokens.json when ids are known"""

from migrator.edits import declaring
from migrator.formats import jsontext, names
from migrator.preset.source import Source
from migrator.targets import Output
from migrator.wording import some_tokens


def build(source: Source) -> Output:
    tokens = source.tokens
    if source.base:
        files = declaring.legacy_files(source.base, tokens, source.as_objects)
    else:
        added = declaring.added_ids(tokens, tokens.vocabulary_size)
        files = {names.MAP: declaring.legacy_map(tokens, source.as_objects), names.ADDED: added}
    named = {*tokens.roles.values(), *tokens.listed}
    unnamed = [token for text, token in tokens.tokens.items() if text not in named]
    notes = []
    if absent := [token.content for token in unnamed if token.content not in files[names.ADDED]]:
        notes.append(f"the legacy files have no place for {some_tokens(absent)}: no role, not listed and no added id")
    if changed := [t.content for t in unnamed if t.content in files[names.ADDED] and t.flags != ["normalized"]]:
        notes.append(f"{names.ADDED} holds no flags, so loaders take {some_tokens(changed)} as ordinary and normalized")
    if any(isinstance(item, dict) for item in files[names.MAP].get(names.LIST, ())):
        notes.append(f"transformers 5 reads a map with objects in its list only beside an `{names.DECODER}`")
    return Output({name: jsontext.dump(value) for name, value in files.items() if value or name == names.MAP}, notes)
