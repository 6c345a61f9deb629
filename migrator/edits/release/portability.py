"""A release gives the same ids in every reader, or says why it cannot."""

from migrator.compare.portability import verdict_of
from migrator.compare.proof import READING_ASPECTS, Allow
from migrator.edits import declaring
from migrator.edits.migrate.planner import plan_migration
from migrator.edits.release.release import Release
from migrator.errors import Conflict
from migrator.formats import names
from migrator.readers.tokenizer import Tokenizer
from migrator.readers.transformers import classes
from migrator.readers.transformers.versions import LOADERS


def make_base_portable(release: Release, base: Tokenizer, must_state_tokens: bool) -> None:
    """Migrates the base that the release starts from, and brings it as near to portable as it can be."""
    _make_portable(release)
    try:
        release.edit = plan_migration(release.edit.folder, after=release.edit).edit
    except Conflict:
        if must_state_tokens:
            release.edit = plan_migration(release.edit.folder, base.reading.loader.generation, after=release.edit).edit


def with_generic_class(release: Release) -> Release | None:
    """For a preset that the base's class would misread. None where the class has to stay."""
    from migrator.edits.portable import class_choice, stating

    base = Tokenizer.of(release.edit.folder)
    reference = base.reading
    is_generic = reference.cls is classes.generic(reference.loader)
    if is_generic or not reference.verified or reference.pipeline is None:
        return None
    if class_choice.reason_to_keep(base.folder, reference):
        return None
    folder = class_choice.with_generic_class(stating.with_stated_pipeline(base.folder, reference), reference)
    # The old class may have supplied some of these itself.
    config = declaring.with_list(declaring.with_roles(folder.config, reference.roles), reference.listed)
    folder = folder.with_json(names.CONFIG, config)
    others = [loader for loader in LOADERS if loader is not reference.loader]
    edit = release.edit.then(folder, Allow(READING_ASPECTS, others), Allow(["setting", "newcomer", "tokenizer.json"]))
    note = (
        f"the class is now {classes.GENERIC}, since {reference.cls.name} would not follow the preset in every version"
    )
    return Release(edit, [*release.notes, note])


def confirm(release: Release, keeps_class: bool) -> None:
    """Sets the verdict. New tokens can part readers that agreed on the base, so the release may need mending too."""
    obstacle = "" if keeps_class else _make_portable(release)
    release.verdict = verdict = verdict_of(release.edit.folder, encodes=False)
    if not verdict.portable:
        release.verdict = verdict = verdict_of(release.edit.folder)
    if keeps_class and not verdict.portable:
        first = verdict.disagreements[0]
        obstacle = f"with the `{names.CLASS}` that the preset names, {first.reader} {first.detail}"
    if obstacle:
        release.notes.append(f"not portable: {obstacle}")


def _make_portable(release: Release) -> str:
    """Returns what stands in the way, if anything does."""
    if verdict_of(release.edit.folder, encodes=False).portable:
        return ""
    from migrator.edits.portable.planner import made_portable

    release.edit, _, notes, obstacle = made_portable(release.edit)
    release.notes += notes
    return obstacle
