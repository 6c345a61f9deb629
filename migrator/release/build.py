"""A whole release: the base's files, changed to hold a preset's tokens, and proved."""

from collections.abc import Iterator

from migrator.compare import proof
from migrator.errors import Conflict, TokmigError
from migrator.files import names
from migrator.files.folder import Folder
from migrator.files.jsontext import Json
from migrator.loaders import classes
from migrator.loaders.frames import OTHER, Frame
from migrator.loaders.reader import best_of, read_all
from migrator.loaders.reading import Reading, Readings
from migrator.loaders.releases import V4_44
from migrator.loaders.sources import PieceVocabulary
from migrator.migration.planner import plan_migration
from migrator.model import STANDARD_ROLES, TokenSet
from migrator.release import chat_templates, declaring, framing, model_ids, renaming
from migrator.release.reflagging import lower_case_notes
from migrator.source import Source
from migrator.tokenizer import Tokenizer
from migrator.wording import quoted, some, some_tokens


def build_release(source: Source, base: Tokenizer) -> tuple[Tokenizer, list[str]]:
    """The release and notes on it. Where the preset changes no token, each loader's reading of the base stays."""
    tokens, old = source.tokens, base.tokens
    settings = {
        key: value for key, value in tokens.settings.items() if key not in old.settings or old.settings[key] != value
    }
    flags: Json = {key: settings[key] for key in ("add_bos_token", "add_eos_token") if key in settings}
    changes_tokens = bool(flags) or _identity(tokens) != _identity(old)
    notes = []
    try:
        migration = plan_migration(base.folder, readings=base.readings)
        before = Tokenizer(migration.folder, migration.readings, best_of(migration.readings, migration.folder))
    except Conflict as conflict:
        if changes_tokens:
            raise Conflict(conflict.cause, conflict.place, "Settle it first with `tokmig migrate --prefer`") from None
        before = base
        notes.append("loaders read the base differently, so it is copied as it is; see `tokmig migrate`")
    if source.renames:
        before = Tokenizer.of(renaming.renamed(before, source.renames, "chat_template" not in settings))
    folder = _with_settings(before.folder, settings)
    frame = framing.wanted_frame(before.reading, tokens, flags)
    if changes_tokens:
        _refuse_unknown_numbering(before)
        notes += _cautions(before)
        folder = _with_tokens(folder, before, source, frame)
    folder, model_notes = model_ids.with_ids(folder, old, tokens)
    folder = folder.read_back()
    after = read_all(folder)
    proof.refuse(list(_flaws(after, before, tokens if changes_tokens else None, frame)), source.name)
    new = [text for text in tokens.tokens if text not in old.tokens]
    if words := [text for text in new if text.isalpha() and tokens.tokens[text].special]:
        notes.append(
            f"{some_tokens(words)} will be cut out of any word that holds it, and dropped in decoding; "
            "if a marker is meant, give the preset a `wrap`"
        )
    return Tokenizer(folder, after, best_of(after, folder)), notes + lower_case_notes(after, new) + model_notes


def _identity(tokens: TokenSet) -> object:
    return tokens.tokens, tokens.table, tokens.roles, tokens.listed


def _refuse_unknown_numbering(base: Tokenizer) -> None:
    reading = base.reading
    if not reading.verified and (
        isinstance(reading.vocabulary, PieceVocabulary) or (reading.doubt and not reading.cls.rust)
    ):
        name = classes.declared_name(base.folder) or "a folder that names no class"
        cause = f"tokmig does not know how {name} numbers its tokens, and so cannot add any"
        raise TokmigError(cause, base.folder.place, f"Use a base that has a {names.TOKENIZER}")


def _cautions(base: Tokenizer) -> Iterator[str]:
    reading = base.reading
    if not reading.verified:
        name = classes.declared_name(base.folder) or "its class"
        yield f"tokmig is not checked against {name}; confirm the release with `verify --compatible --loader 4.57`"
    for loader, other in base.readings.working.items():
        if moved := [text for text, token_id in other.ids.items() if reading.ids.get(text, token_id) != token_id]:
            kept = f"the release has {reading.loader.name}'s"
            yield f"in the base, {loader.name} gives {some_tokens(moved)} another id; {kept}"


def _with_settings(folder: Folder, settings: Json) -> Folder:
    plain = {key: value for key, value in settings.items() if key != "chat_template"}
    if plain:
        folder = folder.with_json(names.CONFIG, folder.config | plain)
    if "chat_template" in settings:
        folder = chat_templates.with_templates(folder, chat_templates.by_name(settings["chat_template"]))
    return folder


def _with_tokens(folder: Folder, before: Tokenizer, source: Source, frame: Frame) -> Folder:
    """Everything is stated, so that no class default is left for the loaders to differ on."""
    tokens, readings = source.tokens, before.readings.loaded.values()
    dropped = {
        role: None for role in STANDARD_ROLES if role not in tokens.roles and any(role in r.roles for r in readings)
    }
    # 5.x lists a SentencePiece model's control pieces unless it is given a list, if only an empty one.
    has_list = any(reading.listed for reading in readings)
    config: Json = folder.config | ({names.LIST: []} if has_list else {}) | {names.DECODER: {}}
    folder = declaring.declared(
        folder.with_json(names.CONFIG, config), tokens.table, dropped | dict(tokens.roles), tokens.listed
    )
    if OTHER not in frame.before + frame.after:
        texts = {
            i: tokens.table[i].content if i in tokens.table else before.reading.text_of(i) or ""
            for i in frame.before + frame.after
        }
        folder = framing.with_post_processor(folder, frame, texts)
        if any(reading.cls.reframes for reading in readings) or "add_bos_token" in folder.config:
            folder = framing.with_flags(folder, frame, tokens)
    folder = chat_templates.with_equal_copies(folder)
    for name, value in declaring.legacy_files(before, tokens, source.as_objects).items():
        folder = folder.with_json(name, value) if value or name in folder else folder
    return folder


def _flaws(after: Readings, before: Tokenizer, tokens: TokenSet | None, frame: Frame) -> Iterator[str]:
    """How the loaders that read the base fall short of reading the release as `tokens`."""
    found: dict[str, list[str]] = {}
    for loader, old in before.readings.loaded.items():
        if loader not in after.loaded:
            found.setdefault(f"it would not load ({after.faults[loader]})", []).append(loader.name)
        elif tokens and old.knows_vocabulary and (old.cls.rust or not old.doubt):
            for flaw in _misreadings(after.loaded[loader], old, tokens, before.tokens, frame):
                found.setdefault(flaw, []).append(loader.name)
    return (f"in {some(loaders)}, {flaw}" for flaw, loaders in found.items())


def _misreadings(reading: Reading, base: Reading, tokens: TokenSet, old: TokenSet, frame: Frame) -> Iterator[str]:
    for text, token in tokens.tokens.items():
        if reading.ids.get(text) != tokens.ids[text]:
            yield f"{quoted(text)} would have id {reading.ids.get(text)}, not {tokens.ids[text]}"
        elif (got := reading.table[tokens.ids[text]]) != token and token != old.tokens.get(text):
            yield f"{quoted(text)} would have the flags [{', '.join(got.flags)}], not [{', '.join(token.flags)}]"
    for text, token_id in reading.ids.items():
        if token_id >= tokens.length and text not in base.ids:
            yield f"{quoted(text)} would be appended as {token_id}"
    for role in STANDARD_ROLES if reading.loader is V4_44 else (*STANDARD_ROLES, *tokens.own_roles):
        if reading.roles.get(role) != tokens.roles.get(role):
            yield f"the {role} token would be {quoted(str(reading.roles.get(role)))}"
    if reading.frame != frame and OTHER not in (
        *frame.before,
        *frame.after,
        *reading.frame.before,
        *reading.frame.after,
    ):
        got_ids, wanted = ([*one.before, "TEXT", *one.after] for one in (reading.frame, frame))
        framed = f"the class would frame a text as {' '.join(map(str, got_ids))}, not {' '.join(map(str, wanted))}"
        yield f"{framed} (keep the base's bos and eos and use `stop`, or give cls and sep the new tokens too)"
