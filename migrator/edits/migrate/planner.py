"""Plans one folder's migration and proves it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from migrator import limits
from migrator.compare import proof
from migrator.compare.differences import Difference
from migrator.compare.proof import READING_ASPECTS, Allow, Edit
from migrator.compare.readings import encodes_like, unequal
from migrator.edits.migrate import repairs
from migrator.edits.migrate.search import Search, Trial
from migrator.errors import Conflict, FileError, TokmigError, UnknownIds
from migrator.formats import config_tokens, names
from migrator.formats.folder import Folder
from migrator.readers.transformers import classes
from migrator.readers.transformers.loader_reading import LoaderReading, Readings
from migrator.readers.transformers.reader import best_of, read_all
from migrator.readers.transformers.sources import BorrowedIds
from migrator.readers.transformers.versions import BY_AUTHORITY, LOADERS, REFERENCES, Loader
from migrator.wording import some, some_tokens

_MOST_PASSES = 6
_MOST_SHOWN = 3
_DISAGREEMENT = "loaders read it differently, and no config keeps every reading"
_REPAIR_NOTICED = "some loaders cannot read it, and the repair would change it for another"


@dataclass
class Migration:
    """`unchanged` are the loaders for which the edit is proved to be no change."""

    edit: Edit
    readings: Readings
    unchanged: list[str] = field(default_factory=list)
    repaired: list[str] = field(default_factory=list)
    unpinned: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def folder(self) -> Folder:
        return self.edit.folder


def plan_migration(
    folder: Folder, prefer: int | None = None, borrowed: BorrowedIds | None = None, after: Edit | None = None
) -> Migration:
    """`borrowed` is for a folder with no vocabulary. `after` is the edit that led to this folder, if one did."""
    _refuse_marked_vocabulary(folder)
    original, edit = read_all(folder, borrowed), after or Edit(folder)
    start, before = _baseline(folder, original, borrowed)
    if start is not folder:
        edit = edit.then(start, Allow([*READING_ASPECTS, "newcomer"]), borrowed=borrowed)
    _require_ids(start, before)
    search, trial = _choose(start, before, borrowed, prefer)
    trial = _settled(trial, borrowed)
    if names.DECODER not in start.config and not trial.config[names.DECODER] and start is folder:
        is_repair = not trial.readings.working.keys() <= original.working.keys()
        if not is_repair and not proof.noticed(before, trial.readings):  # nor does it settle a conflict
            return _left_alone(edit, original, search)
        trial = _without_decoder(trial, borrowed)

    given_up = Allow([*READING_ASPECTS, "loading"], [loader for loader in LOADERS if loader not in search.keep])
    edit = edit.then(trial.folder, given_up, Allow(["newcomer"] if prefer else []), borrowed=borrowed)

    result = Migration(edit, trial.readings)
    result.unchanged = [loader.name for loader in original.working if loader in search.keep]
    result.repaired = [loader.name for loader in trial.readings.working if loader not in original.working]
    if result.repaired:
        result.notes.append(f"now loads in {some(result.repaired)} too" if result.unchanged else "now loads")
    _note_the_rest(result, search, trial)
    return result


def _left_alone(edit: Edit, readings: Readings, search: Search) -> Migration:
    """An empty decoder would state nothing, and yet look like the work was done."""
    named = list(dict.fromkeys(text for reading in search.kept for text in reading.special))
    note = f"no decoder is written: {_why_unpinned(search)}"
    if not named and search.kept[0].verified:
        note = "it has no added or special token to state"
    return Migration(edit, readings, [loader.name for loader in readings.working], unpinned=named, notes=[note])


def _without_decoder(trial: Trial, borrowed: BorrowedIds | None) -> Trial:
    """The repairs alone, unless the decoder is itself the repair."""
    config = repairs.without(trial.config, names.DECODER)
    folder = trial.folder.with_json(names.CONFIG, config).read_back()
    readings = read_all(folder, borrowed)
    is_enough = readings.working.keys() == trial.readings.working.keys() and not proof.noticed(trial.readings, readings)
    return trial._replace(config=config, folder=folder, readings=readings) if is_enough else trial


def _refuse_marked_vocabulary(folder: Folder) -> None:
    """Loaders take the mark for part of the first token, and would give that token a new id at the end."""
    if names.VOCAB_TXT in folder and not folder[names.VOCAB_TXT].is_plain_utf8:
        cause = "the file starts with a byte-order mark, which loaders take for part of the first token"
        raise FileError(cause, folder.place_of(names.VOCAB_TXT), "Remove it with `tokmig check --fix`")


def _baseline(folder: Folder, readings: Readings, borrowed: BorrowedIds | None) -> tuple[Folder, Readings]:
    """Where no loader reads the folder there is no one to notice a repair, so repairs come first."""
    if readings.best and not (readings.best.lacks_vocabulary and (borrowed or names.DECODER not in folder.config)):
        return folder, readings
    if repairs.may_help(readings):
        folder = folder.with_json(names.CONFIG, repairs.repaired(folder, readings, folder.config, borrowed)).read_back()
        readings = read_all(folder, borrowed)
    best_of(readings, folder)
    return folder, readings


def _require_ids(folder: Folder, before: Readings) -> None:
    best = before.best
    if best and best.refusal and best.lacks_vocabulary and names.DECODER not in folder.config:
        unknown = [text for text in best.special if text not in best.ids]
        hidden = names.TOKENIZER in folder and not best.knows_vocabulary and best.vocabulary.size > limits.HIGHEST_ID
        if unknown or hidden or not best.table:
            which = f"the ids of {some_tokens(unknown)}" if unknown else "the token ids"
            hint = "Give the vocabulary with `--vocab`, or number the tokens with `--first-id`"
            if any(file.is_pointer for file in folder.files.values()):
                hint = "Run `git lfs pull`. Failing that, use `--vocab` or `--first-id`"
            raise UnknownIds(f"{which} cannot be known, because {best.refusal}", folder.place, hint)


def _choose(folder: Folder, before: Readings, borrowed: BorrowedIds | None, prefer: int | None) -> tuple[Search, Trial]:
    def attempt(keep: Collection[Loader], repair: bool, strict: bool = True) -> tuple[Search, Trial] | None:
        search = Search(folder, before, borrowed, keep, repair, strict)
        return (search, trial) if search.kept and (trial := search.best()) else None

    def for_generation(generation: int, repair: bool, strict: bool) -> tuple[Search, Trial] | None:
        """All loaders of the generation if possible, and else its reference release."""
        readers = [loader for loader in BY_AUTHORITY if loader in before.loaded]
        readers = [loader for loader in readers if not before.loaded[loader].is_hollow] or readers
        references = [loader for loader in REFERENCES.values() if loader in readers]
        if len(references) == 1:  # the preferred one has no reading to keep, or is this one
            generation = references[0].generation
        family = [loader for loader in readers if loader.generation == generation] or readers
        return attempt(family, repair, strict) or attempt(family[:1], repair, strict)

    can_repair = repairs.may_help(before) and not (before.best and before.best.lacks_vocabulary and not borrowed)
    if found := attempt(LOADERS, can_repair):
        return found
    # A repair that only a preference allows is a conflict. One that none allows is left undone.
    if can_repair and (found := for_generation(prefer or 5, repair=True, strict=True)):
        if prefer:
            return found
        repair_alone = attempt(LOADERS, repair=False)
        raise _conflict(folder, before, found[1], _REPAIR_NOTICED if repair_alone else _DISAGREEMENT)
    if can_repair and (found := attempt(LOADERS, repair=False)):
        return found
    found = for_generation(prefer or 4, repair=False, strict=False)
    if prefer and found:
        return found
    trial = found[1] if found else Search(folder, before, borrowed, LOADERS, repair=False).closest
    if prefer:
        changes = some(map(str, proof.noticed(before, trial.readings)), most=3)
        raise TokmigError(f"no config with a decoder keeps even the preferred reading: {changes}", folder.place)
    raise _conflict(folder, before, trial, _DISAGREEMENT)


def _conflict(folder: Folder, before: Readings, trial: Trial, cause: str) -> Conflict:
    """Shows, for what would change, the reading of the loaders that would notice and that of the others."""
    after = trial.readings
    changes = proof.noticed(before, after)
    steady = [
        old
        for loader, old in before.loaded.items()
        if loader in after.loaded and not unequal(old, after.loaded[loader])
    ]
    theirs = some(reading.reader for reading in steady) or "a unified config"

    def both(change: Difference) -> str:
        noticing = some(change.loaders) or "every loader"
        others = some(_that_read_it_so(change, after, steady)) or "a unified config"
        return f"{change.subject}: {change.old or 'works'} in {noticing}, but {change.new} in {others}"

    details = list(map(both, changes[:_MOST_SHOWN]))
    for loader, new in after.working.items():
        if loader not in before.loaded and not any(encodes_like(new, old) for old in before.loaded.values()):
            details.append(f"{loader.name} would load it, but encode differently from {theirs}")
    more = len(details[_MOST_SHOWN:]) + len(changes[_MOST_SHOWN:])
    shown = "; ".join(details[:_MOST_SHOWN]) + (f"; and {more} more" if more else "")
    return Conflict(
        f"{cause}: {shown}", folder.place, "Choose with `--prefer 4` (4.57's reading) or `--prefer 5` (5.27's)"
    )


def _that_read_it_so(change: Difference, after: Readings, steady: list[LoaderReading]) -> Iterator[str]:
    """The loaders that notice nothing may still have a third value of their own."""
    changed = next((one for one in after.loaded.values() if one.reader in change.loaders), None)
    if changed is None:
        return
    for reading in steady:
        differences = unequal(changed, reading, with_vocabulary=False).differences()
        if not any((one.aspect, one.subject) == (change.aspect, change.subject) for one in differences):
            yield reading.reader


def _settled(trial: Trial, borrowed: BorrowedIds | None) -> Trial:
    """Runs the search on its own result until that finds nothing, so that a second run changes nothing."""
    for _ in range(_MOST_PASSES):
        search = Search(trial.folder, trial.readings, borrowed, LOADERS, repairs.may_help(trial.readings))
        if not search.repair and not search.open_texts(trial.config):
            break
        again = search.best() or Search(trial.folder, trial.readings, borrowed, LOADERS, repair=False).best()
        if again is None or again.config == trial.config:
            break
        trial = again
    return trial


def _why_unpinned(search: Search) -> str:
    if search.kept[0].lacks_vocabulary and not search.borrowed:
        return "there is no vocabulary to give the ids; see `--vocab`"
    if not search.borrowed and not all(reading.verified for reading in search.kept):
        name = classes.declared_name(search.folder) or "the folder's class"
        return f"no file states the ids, and tokmig does not know how {name} numbers tokens"
    return "loaders differ on the id or the flags, and pinning would change one of them"


def _note_the_rest(result: Migration, search: Search, trial: Trial) -> None:
    best, pinned = search.kept[0], config_tokens.pinned_texts(trial.config)
    named = (text for reading in search.kept for text in reading.special)
    result.unpinned = [text for text in dict.fromkeys(named) if text not in pinned]
    if result.unpinned:
        result.notes.append(f"not in the decoder: {some_tokens(result.unpinned)} ({_why_unpinned(search)})")
    elif best.lacks_vocabulary and not search.borrowed:
        result.notes.append(f"it cannot be used as it is: {best.refusal}")
    others = [loader for loader in LOADERS if loader not in search.keep]
    if others and (changes := proof.noticed(search.before, trial.readings)):
        result.notes.append(f"changed by `--prefer`: {some(map(str, changes), most=3)}")
    for loader in REFERENCES.values():
        failure = trial.readings.why_unusable(loader)
        if failure and best.refusal is None:
            result.notes.append(
                f"{loader.name} still cannot load it ({failure}): no config change makes it encode as the others do"
            )
