"""New tokens that would harm other text, and notes on what a release does that its author may not expect."""

from collections.abc import Collection, Iterator

from migrator.errors import TokmigError
from migrator.formats import byte_level, names
from migrator.formats.chat_templates import by_name
from migrator.formats.folder import Folder
from migrator.formats.jsontext import Json
from migrator.model import STANDARD_ROLES, Token, TokenSet
from migrator.readers.post_processor import OTHER, AutomaticIds
from migrator.readers.tokenizer import Tokenizer
from migrator.readers.transformers import classes
from migrator.readers.transformers.loader_reading import LoaderReading, Readings
from migrator.readers.transformers.versions import SLOW
from migrator.wording import quoted, some, some_tokens


def _reads_as_bytes(reading: LoaderReading, text: str) -> bool:
    is_byte_level = reading.pipeline is not None and reading.pipeline.has_step("decoder", "ByteLevel")
    return is_byte_level and byte_level.is_taken_for_other_bytes(text)


def refuse_byte_spellings(base: Tokenizer, texts: Collection[str]) -> None:
    reading = base.reading
    for text in texts:
        if _reads_as_bytes(reading, text) and (token_id := reading.vocabulary.id_of(text)) is not None:
            cause = f"{quoted(text)} is how this byte-level vocabulary spells other bytes, and would take their id"
            raise TokmigError(f"{cause}, {token_id}", base.folder.place, "Choose other text for the token")


def on_new_tokens(readings: Readings, tokens: Collection[Token]) -> Iterator[str]:
    texts = [token.content for token in tokens]
    if words := [token.content for token in tokens if token.special and token.content.isalpha()]:
        yield (
            f"{some_tokens(words)} will be cut out of any word that holds it, and dropped in decoding; "
            "if a marker is meant, give the preset a `wrap`"
        )
    if (best := readings.best) and (garbled := [text for text in texts if _reads_as_bytes(best, text)]):
        yield f"a byte-level decoder garbles the accented letters of {some_tokens(garbled)}; the ids are right"
    if best and (hidden := _hidden_by_others(best, tokens)):
        yield f"no text gives {some_tokens(hidden)}, since another token is cut out of it first; leave `normalized` out"
    if missed := _lost_by_lowering(readings.working.get(SLOW), texts):
        yield f"with `use_fast=False`, 4.x lowers a text before it looks for {some_tokens(missed)}: use lower case"


def on_unknown_token(reading: LoaderReading | None, old: TokenSet) -> Iterator[str]:
    """A BPE or Unigram model has an unknown token of its own, which the role does not move."""
    if not (reading and reading.pipeline) or (wanted := reading.roles.get("unk")) in (None, old.roles.get("unk")):
        return
    model = reading.pipeline.model
    own = reading.text_of(model["unk_id"]) if type(model.get("unk_id")) is int else model.get("unk_token")
    if own and own != wanted:
        yield f"text that the vocabulary cannot spell still becomes {quoted(own)}; to change that, `rename` it instead"


def _hidden_by_others(reading: LoaderReading, tokens: Collection[Token]) -> list[str]:
    """`tokenizers` cuts out the tokens that are not `normalized` before it looks for those that are."""
    late = [token.content for token in tokens if token.normalized]
    if not (late and reading.in_rust):
        return []
    first = {token.content for token in reading.table.values() if not (token.normalized or token.single_word)}
    lengths = set(map(len, first))

    def holds_one(text: str) -> bool:
        return any(text[at : at + length] in first for length in lengths for at in range(len(text) - length + 1))

    return list(filter(holds_one, late))


def _lost_by_lowering(slow: LoaderReading | None, texts: list[str]) -> list[str]:
    """An uncased Python tokenizer of 4.x lowers a text first, and spares only some tokens."""
    if slow is None or slow.cls.rust or not slow.settings.get("do_lower_case"):
        return []
    spared = {*slow.special, *(t.content for t in slow.table.values() if t.normalized and not t.special)}
    return [text for text in texts if text != text.lower() and text in slow.ids and text not in spared]


def on_base(base: Tokenizer) -> Iterator[str]:
    """A release states everything, and so changes the loaders that read the base in their own way."""
    reading = base.reading
    if not reading.verified:
        name = classes.declared_name(base.folder) or "its class"
        yield f"tokmig is not checked against {name}; confirm the release with `verify --compatible --loader 4.57`"
    found: dict[str, list[str]] = {}
    for loader, other in base.readings.working.items():
        for difference in _differences(reading, other):
            found.setdefault(difference, []).append(loader.name)
    for difference, loaders in found.items():
        yield f"in {some(loaders)}, the base has {difference}; the release has {reading.loader.name}'s"


def _differences(kept: LoaderReading, other: LoaderReading) -> Iterator[str]:
    if moved := [text for text, token_id in other.ids.items() if kept.ids.get(text, token_id) != token_id]:
        yield f"another id for {some_tokens(moved)}"
    if roles := [role for role in STANDARD_ROLES if kept.roles.get(role) != other.roles.get(role)]:
        yield f"another {some(roles)} token"
    if other.cls.rust and automatic_ids_differ(kept.automatic_ids, other.automatic_ids):
        yield "other automatic bos and eos"
    if other.loader.generation != kept.loader.generation and {*kept.listed} - {*other.special}:
        yield "a shorter special list"


def automatic_ids_differ(one: AutomaticIds, other: AutomaticIds) -> bool:
    return one != other and OTHER not in (*one.before, *one.after, *other.before, *other.after)


def cannot_add(reading: LoaderReading, automatic_ids: AutomaticIds) -> bool:
    """A Python class adds what its code says, and may have no way to add or drop a token."""
    return not reading.cls.rust and list(map(len, reading.automatic_ids)) != list(map(len, automatic_ids))


def on_automatic_ids(readings: Readings, automatic_ids: AutomaticIds) -> Iterator[str]:
    by_class: dict[str, list[str]] = {}
    for loader, reading in readings.working.items():
        if automatic_ids_differ(reading.automatic_ids, automatic_ids) and cannot_add(reading, automatic_ids):
            by_class.setdefault(reading.cls.name, []).append(loader.name)
    for name, loaders in by_class.items():
        yield f"in {some(loaders)}, {name} adds its own automatic bos and eos, not the release's"


def on_templates(old: TokenSet, settings: Json) -> Iterator[str]:
    kept = by_name(settings.get("chat_template"))
    if kept and (dropped := [name for name in by_name(old.settings.get("chat_template")) if name not in kept]):
        yield f"the preset's chat template replaces the base's {some_tokens(dropped)} too"


def on_tekken(base: Folder, old: TokenSet, new: TokenSet) -> Iterator[str]:
    if names.TEKKEN in base and new.length > old.length:
        yield f"{names.TEKKEN} cannot hold appended tokens, so mistral-common will not have them; use `id: free`"
