"""`tokmig rename`."""

from collections.abc import Iterator

from migrator.compare.proof import Allow, Edit
from migrator.edits.release import cautions
from migrator.edits.rename.renaming import renamed
from migrator.edits.rename.stale_files import notes_on_stale_files
from migrator.edits.special_flag import reflagged
from migrator.errors import TokmigError, did_you_mean
from migrator.formats.failed_downloads import refuse_pointer
from migrator.locations.hub.address import hub_note
from migrator.locations.locate import PathLike, locate, locate_one
from migrator.locations.location import Location
from migrator.model import Token
from migrator.readers.tokenizer import Tokenizer
from migrator.readers.transformers.loader_reading import LoaderReading
from migrator.readers.transformers.reader import read_all
from migrator.results import Result
from migrator.wording import quoted
from migrator.writing.delivery import Delivery


def rename(
    path: PathLike, old: str, new: str, *, special: bool | None = None, check: bool = False, diff: bool = False
) -> Result:
    """Gives a token new text and keeps its id, in every file. `special` of None keeps an added token's flag."""
    location, delivery = locate_one(path), Delivery(check, diff, "rename")
    with delivery.holding(location.directory):
        tokenizer = Tokenizer.of(location.open())
        _refuse_bad_names(tokenizer, old, new)
        edit = Edit(tokenizer.folder)
        if old != new:
            edit = renamed(edit, {old: new})
        token = tokenizer.tokens.tokens.get(old)
        # A slot of the vocabulary is not matched whole until it is an added token too.
        if token is None or special not in (None, token.special):
            edit = _reflagged(edit, new, special is not False)
        token_id = tokenizer.reading.id_of(old)
        message = quoted(old) if old == new else f"{quoted(old)} is now {quoted(new)}"
        message += "" if token_id is None else f" ({token_id})"
        if old == new and special is not None:
            message += " is special" if special else " is not special"
        notes = [] if location.directory or not delivery.writes else [hub_note(location.place)]
        if not (new.isascii() and new == new.lower()):  # the others need no second reading
            notes += cautions.on_new_tokens(read_all(edit.folder), [Token(new, special=False)])
        if old != new:
            tokens = [new, *tokenizer.tokens.tokens]
            notes += notes_on_stale_files(tokenizer.folder, old, tokens, _tokenizers_below(location))
        status = "renamed" if edit.folder.changes_from(tokenizer.folder) else "unchanged"
        return delivery.in_place(location, edit, Result(location.place, status, message, notes=notes))


def _tokenizers_below(location: Location) -> list[str]:
    """Checkpoints, and the copies that exports such as ONNX keep."""
    if location.directory is None or location.aliases:
        return []
    return [found.relative for found in locate(location.directory) if found.relative and not found.error]


def _refuse_bad_names(tokenizer: Tokenizer, old: str, new: str) -> None:
    place, readings = tokenizer.folder.place, tokenizer.readings.loaded.values()
    if not new or any("\ud800" <= char <= "\udfff" for char in new):
        raise TokmigError("the new name must be text, and not empty", place)
    if old not in tokenizer.tokens.tokens and tokenizer.reading.id_of(old) is None:
        if not tokenizer.has_vocabulary and (refusal := tokenizer.reading.refusal):
            for file in tokenizer.folder.files.values():
                refuse_pointer(file)
            raise TokmigError(f"{quoted(old)} cannot be looked up: {refusal}", place, "See `tokmig check`")
        hint = did_you_mean(old, tokenizer.tokens.tokens) or "See `tokmig show`"
        if new in tokenizer.tokens.tokens:
            hint = f"It may have been renamed already: {quoted(new)} is there"
        raise TokmigError(f"there is no token {quoted(old)}", place, hint)
    for reading in readings if old != new else ():
        if new in reading.special or reading.id_of(new) is not None:
            raise TokmigError(
                f"{quoted(new)} is already a token (id {reading.id_of(new)})", place, "Choose another name"
            )


def _reflagged(edit: Edit, text: str, special: bool) -> Edit:
    def expected(old: LoaderReading, new: LoaderReading) -> Iterator[str]:
        token_id = old.id_of(text)
        if token_id is None or new.ids.get(text) != token_id or new.table[token_id].special != special:
            yield f"{quoted(text)} would not be {'special' if special else 'ordinary'}"

    allowed = (
        Allow(["id", "flags", "list", "matching"], rows=[text]),
        Allow(["pipeline"], rows=["SentencePiece symbols"]),
    )
    return edit.then(reflagged(edit.folder, [text], special), *allowed, expecting=expected)
