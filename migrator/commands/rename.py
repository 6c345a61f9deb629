"""`tokmig rename`."""

from migrator.compare import proof
from migrator.edits.release import cautions
from migrator.edits.rename.renaming import renamed
from migrator.edits.special_flag import reflagged
from migrator.errors import TokmigError, did_you_mean
from migrator.formats.folder import Folder
from migrator.locations.locate import PathLike, locate_one
from migrator.model import Token
from migrator.readers.tokenizer import Tokenizer
from migrator.readers.transformers.reader import read_all
from migrator.results import Result
from migrator.wording import quoted
from migrator.writing.delivery import Delivery


def rename(
    path: PathLike, old: str, new: str, *, special: bool | None = None, check: bool = False, diff: bool = False
) -> Result:
    """Gives a token new text and keeps its id, in every file. `special` of None keeps an added token's flag."""
    location, delivery = locate_one(path), Delivery(check, diff)
    with delivery.holding(location.directory):
        tokenizer = Tokenizer.of(location.open())
        _refuse_bad_names(tokenizer, old, new)
        folder = renamed(tokenizer, {old: new}) if old != new else tokenizer.folder
        token = tokenizer.tokens.tokens.get(old)
        # A slot of the vocabulary is not matched whole until it is an added token too.
        if token is None or special not in (None, token.special):
            folder = _reflagged(folder, new, special is not False)
        proof.refuse_config_beside_adapter(tokenizer.folder, folder)
        token_id = tokenizer.reading.id_of(old)
        message = f"{quoted(old)} is now {quoted(new)}" + ("" if token_id is None else f" ({token_id})")
        notes: list[str] = []
        if not (new.isascii() and new == new.lower()):  # the others need no second reading
            notes += cautions.on_new_tokens(read_all(folder), [Token(new, special=False)])
        status = "renamed" if folder.changes_from(tokenizer.folder) else "unchanged"
        return delivery.in_place(
            location, tokenizer.folder, folder, Result(location.place, status, message, notes=notes)
        )


def _refuse_bad_names(tokenizer: Tokenizer, old: str, new: str) -> None:
    place, readings = tokenizer.folder.place, tokenizer.readings.loaded.values()
    if not new or any("\ud800" <= char <= "\udfff" for char in new):
        raise TokmigError("the new name must be text, and not empty", place)
    if old not in tokenizer.tokens.tokens and tokenizer.reading.id_of(old) is None:
        hint = did_you_mean(old, tokenizer.tokens.tokens) or "See `tokmig show`"
        if new in tokenizer.tokens.tokens:
            hint = f"It may have been renamed already: {quoted(new)} is there"
        raise TokmigError(f"there is no token {quoted(old)}", place, hint)
    for reading in readings if old != new else ():
        if new in reading.special or reading.id_of(new) is not None:
            raise TokmigError(
                f"{quoted(new)} is already a token (id {reading.id_of(new)})", place, "Choose another name"
            )


def _reflagged(folder: Folder, text: str, special: bool) -> Folder:
    after = reflagged(folder, [text], special).read_back()
    before, readings = read_all(folder), read_all(after)
    flaws: list[object] = [d for d in proof.noticed(before, readings) if quoted(text) not in d.subject]
    for loader, reading in readings.loaded.items():
        token_id = before.loaded.get(loader, reading).id_of(text)
        if token_id is None or reading.ids.get(text) != token_id or reading.table[token_id].special != special:
            flaws.append(f"{loader.name} would not read {quoted(text)} as {'special' if special else 'ordinary'}")
    proof.refuse(flaws, folder.place)
    return after
