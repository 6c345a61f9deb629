"""Writes a preset's settings and tokens into each of the base's files."""

from migrator.edits import automatic_tokens, chat_templates, declaring
from migrator.edits.release import stages
from migrator.formats import names
from migrator.formats.chat_templates import by_name
from migrator.formats.folder import Folder
from migrator.formats.jsontext import Json
from migrator.model import STANDARD_ROLES
from migrator.preset.source import Source
from migrator.readers.post_processor import OTHER, AutomaticIds
from migrator.readers.tokenizer import Tokenizer
from migrator.readers.transformers import classes
from migrator.readers.transformers.families import family_of
from migrator.readers.transformers.reader import read_all


def with_settings(folder: Folder, settings: Json) -> Folder:
    plain = {key: value for key, value in settings.items() if key != "chat_template"}
    if plain:
        folder = stages.with_switches(folder.with_json(names.CONFIG, folder.config | plain), plain)
    if "chat_template" in settings:
        folder = chat_templates.with_templates(folder, by_name(settings["chat_template"]))
    return folder


def with_tokens(folder: Folder, before: Tokenizer, source: Source, automatic_ids: AutomaticIds) -> Folder:
    """Everything is stated, so that no class default is left for the loaders to differ on."""
    tokens, readings = source.tokens, [*before.readings.loaded.values()]
    if classes.declared_name(folder) != classes.declared_name(before.folder):
        readings += read_all(folder).loaded.values()
    dropped = {
        role: None for role in STANDARD_ROLES if role not in tokens.roles and any(role in r.roles for r in readings)
    }
    folder = declaring.without_tokens(folder, before.tokens.tokens.keys() - tokens.tokens.keys())
    # 5.x lists a SentencePiece model's control pieces unless it is given a list, if only an empty one.
    has_list = any(reading.listed for reading in readings)
    config: Json = folder.config | ({names.LIST: []} if has_list else {}) | {names.DECODER: {}}
    config |= family_of(before.reading.cls).settings_for_list(before.reading.listed, tokens.listed)
    folder = declaring.declared(
        folder.with_json(names.CONFIG, config), tokens.table, dropped | dict(tokens.roles), tokens.listed
    )
    if "unk" in tokens.roles and tokens.roles["unk"] != before.tokens.roles.get("unk"):
        folder = stages.with_unknown_token(folder, tokens.roles["unk"])
    if OTHER not in automatic_ids.before + automatic_ids.after:
        texts = {
            i: tokens.table[i].content if i in tokens.table else before.reading.text_of(i) or ""
            for i in automatic_ids.before + automatic_ids.after
        }
        folder = automatic_tokens.with_post_processor(folder, automatic_ids, texts)
        if any(reading.cls.follows_add_flags for reading in readings) or "add_bos_token" in folder.config:
            folder = automatic_tokens.with_flags(folder, automatic_ids, tokens)
    folder = chat_templates.with_equal_copies(folder)
    for name, value in declaring.legacy_files(before, tokens, source.as_objects).items():
        folder = folder.with_json(name, value) if value or name in folder else folder
    return folder
