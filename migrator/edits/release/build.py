"""A whole release: the base's files, changed to hold a preset's tokens, and proved."""

from collections.abc import Iterator

from migrator.compare.proof import Allow, Edit
from migrator.edits import automatic_tokens, run_settings
from migrator.edits.migrate.planner import plan_migration
from migrator.edits.release import cautions, expectations, model_ids, portability, refusals, writing
from migrator.edits.release.release import Release
from migrator.edits.release.settings import changed_settings, implied_settings
from migrator.edits.rename import renaming
from migrator.errors import Conflict, ProofError
from migrator.formats import names
from migrator.formats.chat_templates import by_name
from migrator.formats.jsontext import Json
from migrator.model import TokenSet
from migrator.preset.source import Source
from migrator.readers.tokenizer import Tokenizer
from migrator.readers.transformers.loader_reading import LoaderReading
from migrator.readers.transformers.reader import read_all

_AUTOMATIC_FLAGS = ("add_bos_token", "add_eos_token")


def build_release(source: Source, base: Tokenizer, always_portable: bool = False) -> Release:
    """Where the preset changes no token, each loader's reading of the base stays."""
    tokens, old = source.tokens, base.tokens
    settings = changed_settings(old, tokens)
    changes_ids = not settings.keys().isdisjoint((*_AUTOMATIC_FLAGS, names.CLASS))
    changes_tokens = always_portable or changes_ids or _identity(tokens) != _identity(old)
    new_tokens = [token for text, token in tokens.tokens.items() if text not in old.tokens]
    cautions.refuse_byte_spellings(base, [token.content for token in new_tokens])
    refusals.refuse_broken_templates(tokens, source.name, by_name(old.settings.get("chat_template")))

    if not changes_tokens:
        release = _with_preset(_migrated(base), source, base, settings, changes_tokens)
    else:
        settings |= implied_settings(base, tokens, changes_class=names.CLASS in settings)
        release = _portable_release(source, base, settings)
    refusals.refuse_unloadable(release.edit.folder)
    release.notes[:0] = [
        *cautions.on_templates(old, settings),
        *cautions.on_new_tokens(read_all(release.edit.folder), new_tokens),
        *cautions.on_tekken(base.folder, old, tokens),
    ]
    return release


def _identity(tokens: TokenSet) -> object:
    return tokens.tokens, tokens.table, tokens.roles, tokens.listed


def _migrated(base: Tokenizer) -> Release:
    try:
        return Release(plan_migration(base.folder).edit)
    except Conflict:
        note = "loaders read the base differently, so it is copied as it is; see `tokmig migrate`"
        return Release(Edit(base.folder), [note])


def _portable_release(source: Source, base: Tokenizer, settings: Json) -> Release:
    """The base's class stays if it can. A class that the preset names always does."""
    start, names_class = portability.portable_base(base), names.CLASS in settings
    try:
        release = _with_preset(start, source, base, settings, changes_tokens=True)
    except ProofError:
        if names_class or (generic := portability.with_generic_class(start)) is None:
            raise
        release = _with_preset(generic, source, base, settings, changes_tokens=True)
    portability.confirm(release, keeps_class=names_class)
    return release


def _with_preset(start: Release, source: Source, base: Tokenizer, settings: Json, changes_tokens: bool) -> Release:
    release = Release(start.edit, list(start.notes))
    if changes_tokens or settings:
        _drop_run_settings(release)
    if source.renames:
        release.edit = renaming.renamed(release.edit, source.renames, "chat_template" not in settings)
    _write_preset(release, source, base.tokens, settings, changes_tokens)
    return release


def _drop_run_settings(release: Release) -> None:
    folder = run_settings.without_run_settings(release.edit.folder)
    if folder is not release.edit.folder:
        release.edit = release.edit.then(folder, run_settings.ALLOWED)
        release.notes.append(f"the truncation or padding that a run left in the base's {names.TOKENIZER} is dropped")


def _write_preset(release: Release, source: Source, old: TokenSet, settings: Json, changes_tokens: bool) -> None:
    tokens, before = source.tokens, Tokenizer.of(release.edit.folder)
    flags = {key: settings[key] for key in _AUTOMATIC_FLAGS if key in settings}
    automatic_ids = automatic_tokens.wanted_ids(before.reading, tokens, flags)
    folder = writing.with_settings(before.folder, settings)
    allowed = [*expectations.allowed_for_settings(settings)]
    if changes_tokens:
        refusals.refuse_unknown_numbering(before)
        release.notes += cautions.on_base(before)
        folder = writing.with_tokens(folder, before, source, automatic_ids)
        allowed += expectations.allowed_for_tokens(before, tokens)
    folder, model_notes = model_ids.with_ids(folder, old, source)
    allowed += [Allow(["stop"], rows=["stop ids"]), Allow(["model setting"], rows=model_ids.rows_for(before, tokens))]

    def expected(old: LoaderReading, new: LoaderReading) -> Iterator[str]:
        if changes_tokens and old.knows_vocabulary and (old.cls.rust or not old.refusal):
            yield from expectations.misreadings(new, old, tokens, before.tokens, automatic_ids)

    release.edit = release.edit.then(folder, *allowed, expecting=expected)
    if changes_tokens:
        release.notes += cautions.on_automatic_ids(read_all(release.edit.folder), automatic_ids)
    release.notes += model_notes
