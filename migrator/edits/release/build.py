"""A whole release: the base's files, changed to hold a preset's tokens, and proved."""

from collections.abc import Iterator
from dataclasses import replace

from migrator.compare.proof import Allow, Edit
from migrator.edits import automatic_tokens, run_settings
from migrator.edits.migrate.planner import plan_migration
from migrator.edits.release import applying, cautions, expectations, model_ids, portability, refusals
from migrator.edits.release.changes import PresetChanges, as_matched, changes_of
from migrator.edits.release.release import Release
from migrator.edits.rename import renaming
from migrator.errors import Conflict, ProofError
from migrator.formats import names
from migrator.formats.chat_templates import by_name
from migrator.formats.jsontext import Json
from migrator.preset.source import Source
from migrator.readers.post_processor import AutomaticIds
from migrator.readers.tokenizer import Tokenizer
from migrator.readers.transformers.loader_reading import LoaderReading
from migrator.readers.transformers.reader import read_all
from migrator.wording import some_tokens

# Settings from which a class builds its pipeline.
_CLASS_OPTIONS = (
    "add_prefix_space",
    "do_lower_case",
    "keep_accents",
    "legacy",
    "split_by_punct",
    "strip_accents",
    "tokenize_chinese_chars",
)


def build_release(source: Source, base: Tokenizer, always_portable: bool = False) -> Release:
    """Where the preset changes nothing, the base is only migrated, and each loader's reading of it stays."""
    tokens, old, changes = source.tokens, base.tokens, changes_of(base, source.tokens)
    new_tokens = [token for text, token in tokens.tokens.items() if text not in old.tokens]
    cautions.refuse_byte_spellings(base, [token.content for token in new_tokens])
    refusals.refuse_adding_absent_roles(old, tokens, changes.settings, source.name)
    refusals.refuse_broken_templates(tokens, source.name, by_name(old.settings.get("chat_template")))
    if changes.any or always_portable:
        release = _portable_release(replace(source, tokens=as_matched(base, tokens)), base, changes)
        refusals.refuse_unloadable(release.edit.folder)
    else:
        release = _with_preset(_migrated(base), source, base, changes)
    release.notes[:0] = [
        *cautions.on_templates(old, changes.settings),
        *cautions.on_new_tokens(read_all(release.edit.folder), new_tokens),
        *cautions.on_unknown_token(read_all(release.edit.folder).best, old),
        *cautions.on_tekken(base.folder, old, tokens),
    ]
    return release


def _migrated(base: Tokenizer) -> Release:
    try:
        return Release(plan_migration(base.folder).edit)
    except Conflict:
        note = "loaders read the base differently, so it is copied as it is; see `tokmig migrate`"
        return Release(Edit(base.folder), [note])


def _portable_release(source: Source, base: Tokenizer, changes: PresetChanges) -> Release:
    """The base's class stays if it can. Another class that the preset names always does."""
    names_class = names.CLASS in changes.settings
    start = Release(Edit(base.folder)) if names_class else _with_class_options(base, changes.settings)
    portability.make_base_portable(start, base, changes.tokens)
    folder = run_settings.without_run_settings(start.edit.folder, any_padding=True)
    if folder is not start.edit.folder:
        start.edit = start.edit.then(folder, run_settings.ALLOWED)
        start.notes.append(f"the truncation or padding that a run left in the base's {names.TOKENIZER} is dropped")
    try:
        release = _with_preset(start, source, base, changes)
    except ProofError:
        if names_class or (generic := portability.with_generic_class(start)) is None:
            raise
        release = _with_preset(generic, source, base, changes)
    portability.confirm(release, keeps_class=names_class)
    return release


def _with_class_options(base: Tokenizer, settings: Json) -> Release:
    """These come first. Once the pipeline is in tokenizer.json or the class is generic, nothing would act on them."""
    edit, options = Edit(base.folder), {key: settings[key] for key in _CLASS_OPTIONS if key in settings}
    if not options:
        return Release(edit)
    folder = applying.with_settings(base.folder, options)
    try:
        return Release(edit.then(folder, *expectations.allowed_for_settings(base, options)))
    except ProofError:
        cause = f"{base.reading.cls.name} cannot rebuild the tokenizer from this base's files"
        return Release(edit, [f"no id is changed by {some_tokens(options)} under `config`, since {cause}"])


def _with_preset(start: Release, source: Source, base: Tokenizer, changes: PresetChanges) -> Release:
    edit, notes, tokens = start.edit, list(start.notes), source.tokens
    if source.renames:
        edit = renaming.renamed(edit, source.renames, "chat_template" not in changes.settings)
    before, automatic_ids = Tokenizer.of(edit.folder), AutomaticIds()
    folder = applying.with_settings(before.folder, changes.settings)
    allowed = [*expectations.allowed_for_settings(before, changes.settings)]
    if changes.tokens:
        refusals.refuse_unknown_numbering(before, tokens)
        notes += cautions.on_base(before)
        automatic_ids = automatic_tokens.wanted_ids(before.reading, tokens, changes.settings)
        folder = applying.with_tokens(folder, before, source, automatic_ids)
        allowed += expectations.allowed_for_tokens(before, tokens)
    folder, model_notes = model_ids.with_ids(folder, base.tokens, source)
    allowed += [Allow(["stop"], rows=["stop ids"]), Allow(["model setting"], rows=model_ids.rows_for(before, tokens))]

    def expected(old: LoaderReading, new: LoaderReading) -> Iterator[str]:
        if changes.tokens and old.knows_vocabulary and (old.cls.rust or not old.refusal):
            yield from expectations.misreadings(new, old, tokens, before.tokens, automatic_ids)

    edit = edit.then(folder, *allowed, expecting=expected)
    if changes.tokens:
        notes += cautions.on_automatic_ids(read_all(edit.folder), automatic_ids)
    return Release(edit, notes + model_notes.lines, model_notes=model_notes)
