"""A whole release: the base's files, changed to hold a preset's tokens, and proved."""

from collections.abc import Iterator

from migrator.compare.proof import Allow, Edit
from migrator.edits import automatic_tokens, chat_templates, declaring
from migrator.edits.migrate.planner import plan_migration
from migrator.edits.release import cautions, model_ids, stages
from migrator.edits.rename import renaming
from migrator.errors import Conflict, TokmigError
from migrator.formats import names
from migrator.formats.chat_templates import by_name
from migrator.formats.folder import Folder
from migrator.formats.jsontext import Json
from migrator.model import STANDARD_ROLES, TokenSet
from migrator.preset.source import Source
from migrator.readers.post_processor import OTHER, AutomaticIds
from migrator.readers.tokenizer import Tokenizer
from migrator.readers.transformers import classes, quirks
from migrator.readers.transformers.loader_reading import LoaderReading
from migrator.readers.transformers.reader import read_all
from migrator.readers.transformers.sources import PieceVocabulary
from migrator.wording import quoted, some_tokens

_RELEASE_CHANGES = Allow(
    [
        "role",
        "id",
        "flags",
        "matching",
        "list",
        "setting",
        "template",
        "automatic ids",
        "pipeline",
        "vocabulary",
        "newcomer",
        "stop",
        "model setting",
    ]
)


def build_release(source: Source, base: Tokenizer) -> tuple[Edit, list[str]]:
    """The release and notes on it. Where the preset changes no token, each loader's reading of the base stays."""
    tokens, old = source.tokens, base.tokens
    settings = {
        key: value for key, value in tokens.settings.items() if key not in old.settings or old.settings[key] != value
    }
    flags: Json = {key: settings[key] for key in ("add_bos_token", "add_eos_token") if key in settings}
    changes_tokens = bool(flags) or _identity(tokens) != _identity(old)
    notes = []
    try:
        edit = plan_migration(base.folder).edit
    except Conflict as conflict:
        if changes_tokens:
            raise Conflict(conflict.cause, conflict.place, "Settle it first with `tokmig migrate --prefer`") from None
        edit = Edit(base.folder)
        notes.append("loaders read the base differently, so it is copied as it is; see `tokmig migrate`")
    new = {text: token for text, token in tokens.tokens.items() if text not in old.tokens}
    cautions.refuse_byte_spellings(base, new)
    if "chat_template" in settings:
        kept = by_name(settings["chat_template"])
        if dropped := [name for name in by_name(old.settings.get("chat_template")) if name not in kept]:
            notes.append(f"the preset's chat template replaces the base's {some_tokens(dropped)} too")
    if source.renames:
        edit = renaming.renamed(edit, source.renames, "chat_template" not in settings)
    before = base if edit.folder is base.folder else Tokenizer.of(edit.folder)
    folder = _with_settings(before.folder, settings)
    automatic_ids = automatic_tokens.wanted_ids(before.reading, tokens, flags)
    if changes_tokens:
        _refuse_unknown_numbering(before)
        notes += cautions.on_base(before)
        folder = _with_tokens(folder, before, source, automatic_ids)
    folder, model_notes = model_ids.with_ids(folder, old, source)

    def expected(old: LoaderReading, new: LoaderReading) -> Iterator[str]:
        if changes_tokens and old.knows_vocabulary and (old.cls.rust or not old.refusal):
            yield from _misreadings(new, old, tokens, before.tokens, automatic_ids)

    edit = edit.then(folder, _RELEASE_CHANGES, expecting=expected)
    after = read_all(edit.folder)
    notes += cautions.on_new_tokens(after, list(new.values()))
    notes += cautions.on_automatic_ids(after, automatic_ids) if changes_tokens else ()
    return edit, notes + model_notes


def _identity(tokens: TokenSet) -> object:
    return tokens.tokens, tokens.table, tokens.roles, tokens.listed


def _refuse_unknown_numbering(base: Tokenizer) -> None:
    reading = base.reading
    if not reading.verified and (
        isinstance(reading.vocabulary, PieceVocabulary) or (reading.refusal and not reading.cls.rust)
    ):
        name = classes.declared_name(base.folder) or "a folder that names no class"
        cause = f"tokmig does not know how {name} numbers its tokens, and so cannot add any"
        raise TokmigError(cause, base.folder.place, f"Use a base that has a {names.TOKENIZER}")


def _with_settings(folder: Folder, settings: Json) -> Folder:
    plain = {key: value for key, value in settings.items() if key != "chat_template"}
    if plain:
        folder = stages.with_switches(folder.with_json(names.CONFIG, folder.config | plain), plain)
    if "chat_template" in settings:
        folder = chat_templates.with_templates(folder, by_name(settings["chat_template"]))
    return folder


def _with_tokens(folder: Folder, before: Tokenizer, source: Source, automatic_ids: AutomaticIds) -> Folder:
    """Everything is stated, so that no class default is left for the loaders to differ on."""
    tokens, readings = source.tokens, before.readings.loaded.values()
    dropped = {
        role: None for role in STANDARD_ROLES if role not in tokens.roles and any(role in r.roles for r in readings)
    }
    folder = declaring.without_tokens(folder, before.tokens.tokens.keys() - tokens.tokens.keys())
    # 5.x lists a SentencePiece model's control pieces unless it is given a list, if only an empty one.
    has_list = any(reading.listed for reading in readings)
    config: Json = folder.config | ({names.LIST: []} if has_list else {}) | {names.DECODER: {}}
    config |= quirks.settings_for_list(before.reading.cls, before.reading.listed, tokens.listed)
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


def _misreadings(
    reading: LoaderReading, base: LoaderReading, tokens: TokenSet, old: TokenSet, automatic_ids: AutomaticIds
) -> Iterator[str]:
    for text, token in tokens.tokens.items():
        if reading.ids.get(text) != tokens.ids[text]:
            yield f"{quoted(text)} would have id {reading.ids.get(text)}, not {tokens.ids[text]}"
        elif (got := reading.table[tokens.ids[text]]) != token and token != old.tokens.get(text):
            yield f"{quoted(text)} would have the flags [{', '.join(got.flags)}], not [{', '.join(token.flags)}]"
    for text, token_id in reading.ids.items():
        if token_id >= tokens.length and text not in base.ids:
            yield f"{quoted(text)} would be appended as {token_id}"
    for role in (*STANDARD_ROLES, *tokens.own_roles) if reading.loader.has_own_roles else STANDARD_ROLES:
        if reading.roles.get(role) != tokens.roles.get(role):
            yield f"the {role} token would be {quoted(str(reading.roles.get(role)))}"
    if not reading.has_its_unknown_token and base.has_its_unknown_token:
        yield "WordPiece would raise, since its unk token must be in the vocabulary (rename a slot for it)"
    if cautions.automatic_ids_differ(reading.automatic_ids, automatic_ids) and not cautions.cannot_add(
        reading, automatic_ids
    ):
        got_ids, wanted = ([*one.before, "TEXT", *one.after] for one in (reading.automatic_ids, automatic_ids))
        framed = f"the class would frame a text as {' '.join(map(str, got_ids))}, not {' '.join(map(str, wanted))}"
        if list(map(len, reading.automatic_ids)) == list(map(len, automatic_ids)):
            yield f"{framed} (keep the base's bos and eos and use `stop`, or give cls and sep the new tokens too)"
        else:
            yield f"{framed} (see to `add_bos_token` and `add_eos_token` under `config`)"
