"""Trial by encoding: whether two readings give the same ids and text, and if not, a short text that shows it."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import Literal, NamedTuple

from migrator.compare import trial_texts
from migrator.formats.vocabulary import UNKNOWN_IDS
from migrator.model import STANDARD_ROLES
from migrator.readers.encoder import Encoder, encoder_for
from migrator.readers.library import LibraryError
from migrator.readers.lone_file import LONE_FILE
from migrator.readers.model_tables import same_tables
from migrator.readers.pipeline import Pipeline
from migrator.readers.reading import Reading
from migrator.results import Example
from migrator.wording import quoted, some_tokens

# "unknown": the readers split text by different means, and tokmig can run only one of them, or neither.
Kind = Literal["fails", "ids", "pair", "text", "roles", "length", "unknown"]
_MOST_ENTRIES_TRIED = 2000
_MOST_DISPUTED = 300
# Two decoders are tried on the plain texts, those around tokens and the characters, which come first.
_MOST_DECODED = 1000


class Disagreement(NamedTuple):
    """How `reader` differs from the reference. `detail` is a clause whose subject is the reader."""

    reader: str
    kind: Kind
    detail: str
    example: Example | None = None


def disagreement(reference: Reading, other: Reading, encodes: bool = True) -> Disagreement | None:
    """Without `encodes`, only what the files settle is reported, and whatever needs a trial is "unknown"."""
    stated = _stated_difference(reference, other)
    if reference.automatic_ids == other.automatic_ids and plainly_alike(reference, other):
        return stated
    if not encodes:
        is_settled = reference.automatic_ids != other.automatic_ids
        return stated or Disagreement(other.reader, "ids" if is_settled else "unknown", "may give other ids")
    ours, theirs = encoder_for(reference), encoder_for(other)
    # What a Python class makes of ids is its own code's business, which a Rust class cannot be tried against.
    if ours is None or theirs is None or (reference.in_rust != other.in_rust and other.reader != LONE_FILE):
        return stated or Disagreement(other.reader, "unknown", _by_other_means(reference, other))
    found = _Trial(reference, other, ours, theirs).first_difference()
    if found and (found.kind == "ids" or not stated):
        return found
    if not stated and not _same_model_tables(reference, other):
        return Disagreement(other.reader, "ids", "has another vocabulary or other merges")
    return stated


def _by_other_means(reference: Reading, other: Reading) -> str:
    if reference.in_rust == other.in_rust:
        return f"may give other ids, since its {other.built_by} has other tokens or rules"
    return "splits text with `tokenizers`, not in Python" if other.in_rust else "splits text in Python"


def _stated_difference(reference: Reading, other: Reading) -> Disagreement | None:
    """What needs no text to show: the ids of roles, the length and the ids around a pair."""
    pairs = [[piece.rpartition(":")[0] for piece in (one.pair or "").split()] for one in (reference, other)]
    if other.reader != LONE_FILE:
        for role in STANDARD_ROLES:
            if (theirs := other.role_id(role)) != (ours := reference.role_id(role)):
                return Disagreement(other.reader, "roles", f"has {theirs} as its {role} id, not {ours}")
        same_entries = reference.ids == other.ids and reference.vocabulary.is_copy_of(other.vocabulary)
        if not same_entries and (theirs := _length(other)) != (ours := _length(reference)):
            return Disagreement(other.reader, "length", f"has {theirs:,} tokens, not {ours:,}")
    if not (reference.in_rust or other.in_rust) and (differing := _skipped(reference) ^ _skipped(other)):
        return Disagreement(other.reader, "text", f"differs on whether decoding skips {some_tokens(sorted(differing))}")
    if all(pairs) and pairs[0] != pairs[1] and reference.automatic_ids == other.automatic_ids:
        return Disagreement(other.reader, "pair", f"joins two texts as {' '.join(pairs[1])}, not {' '.join(pairs[0])}")
    return None


def _skipped(reading: Reading) -> set[str]:
    """What a Python class leaves out of decoded text. A word delimiter becomes a space, special or not."""
    return set(reading.special) - {reading.roles.get("word_delimiter")}


def _length(reading: Reading) -> int:
    known = reading.vocabulary.ids
    return len(known) + len({token.content for token in reading.table.values() if token.content not in known})


def _same_model_tables(one: Reading, other: Reading) -> bool:
    if one.rust_form is None or other.rust_form is None:
        return one.vocabulary.is_copy_of(other.vocabulary) or one.vocabulary.ids == other.vocabulary.ids
    kind = one.rust_form.model["type"]
    return kind == other.rust_form.model["type"] and same_tables(one.vocabulary, other.vocabulary, kind)


def plainly_alike(one: Reading, other: Reading) -> bool:
    """Whether both split and decode every text alike, as can be seen without trying any."""
    is_lone = other.reader == LONE_FILE  # which is asked only for ids
    if one.in_rust != other.in_rust or bool(one.settings.get("split_special_tokens")) != bool(
        other.settings.get("split_special_tokens")
    ):
        return False
    if one.pipeline is None or other.pipeline is None:
        same_code = not one.in_rust and one.built_by == other.built_by
        return same_code and _in_python(one) == _in_python(other) and _same_model_tables(one, other)
    if not (one.pipeline.encodes_like(other.pipeline) if is_lone else one.pipeline == other.pipeline):
        return False
    if one.matching_quirks != other.matching_quirks or not _same_matching(one, other, one.pipeline):
        return False
    respelt = one.pipeline.steps("normalizer") and any(token.normalized for token in one.table.values())
    decodes_alike = one.after_decoding == other.after_decoding and not (
        respelt and one.decodes_normalized != other.decodes_normalized
    )
    return (is_lone or decodes_alike) and _same_model_tables(one, other)


def _same_matching(one: Reading, other: Reading, pipeline: Pipeline) -> bool:
    if one.table == other.table:
        return True
    # Without a normalizer, `normalized` only decides which of two overlapping tokens wins.
    if pipeline.steps("normalizer") or one.table.keys() != other.table.keys():
        return False
    differing = [(token, other.table[i]) for i, token in one.table.items() if token != other.table[i]]
    texts = [token.content for token in one.table.values()]
    return len(differing) < 100 and all(
        ours.content == theirs.content
        and set(ours.flags) ^ set(theirs.flags) == {"normalized"}
        and ours.content[:1] + ours.content[-1:] in ("<>", "[]")
        and sum(ours.content in text or text in ours.content for text in texts) == 1
        and not any(token.lstrip or token.rstrip for token in one.table.values())
        for ours, theirs in differing
    )


def _in_python(reading: Reading) -> object:
    """What a Python class goes by. It has no normalizer to match a token after."""
    tokens = {i: (t.content, t.lstrip, t.rstrip, t.single_word) for i, t in reading.table.items() if i < UNKNOWN_IDS}
    return tokens, reading.matching_quirks


class _Trial:
    def __init__(self, reference: Reading, other: Reading, ours: Encoder, theirs: Encoder) -> None:
        assert reference.rust_form and other.rust_form
        self.reference, self.other, self.ours, self.theirs = reference, other, ours, theirs
        one, two = self._pipelines = reference.rust_form, other.rust_form
        self._same_tables = _same_model_tables(reference, other)
        self._same_model = self._same_tables and one.steps("model") == two.steps("model")
        # tokenizer.json alone is asked only for ids, and a Python class decodes in its own code.
        self._decodes = other.reader != LONE_FILE and other.in_rust
        self._same_decoder = (
            one.steps("decoder") == two.steps("decoder") and reference.after_decoding == other.after_decoding
        )

    def first_difference(self) -> Disagreement | None:
        """Other ids matter more than other text, so all the ids are tried first."""
        other_text, names = None, (self.reference.reader, self.other.reader)
        for index, text in enumerate(self._texts()):
            decodes = self._decodes and not other_text and (self._same_decoder or index < _MOST_DECODED)
            if self._goes_alike(text, decodes):
                continue
            ours, theirs = self.ours.encode(text), self.theirs.encode(text)
            example = Example(text, dict(zip(names, (ours or [], theirs or []), strict=True)))
            if ours != theirs:
                return Disagreement(names[1], "ids", f"gives other ids for {quoted(text)}", example)
            if ours and decodes and (wanted := self.ours.decode(ours)) != (got := self.theirs.decode(ours)):
                detail = f"decodes {quoted(text)} to {quoted(got)}, not {quoted(wanted)}"
                other_text = Disagreement(names[1], "text", detail, example)
        return other_text

    def _goes_alike(self, text: str, decodes: bool) -> bool:
        """Whether the same model would be handed the same words, so that it need not be built and run."""
        if not self._same_model or self.reference.automatic_ids != self.other.automatic_ids:
            return False
        try:
            parts = self.ours.parts(text)
            if parts != self.theirs.parts(text):
                return False
        except LibraryError:
            return False
        return not decodes or (self._same_decoder and self._added_decode_alike)

    @cached_property
    def _added_decode_alike(self) -> bool:
        ids = {*self.reference.table, *self.other.table}
        return all(
            (self.ours.text_of(i), self.ours.skips(i)) == (self.theirs.text_of(i), self.theirs.skips(i)) for i in ids
        )

    def _texts(self) -> Iterator[str]:
        reference, other = self.reference, self.other
        yield from trial_texts.PLAIN
        sides = (reference, other), (other, reference)
        disputed = [token.content for one, two in sides for i, token in one.table.items() if two.table.get(i) != token]
        yield from trial_texts.around(reference.table.values())
        for text in islice(
            dict.fromkeys([*disputed, *reference.matching_quirks, *other.matching_quirks]), _MOST_DISPUTED
        ):
            yield from trial_texts.beside(text)
        if not self._pipelines[0].encodes_like(self._pipelines[1]):
            yield from trial_texts.every_character()
            yield from self._as_text(self._telling_entries())
        if not self._same_tables:
            yield from self._as_text(self._disputed_entries())

    def _as_text(self, entries: Iterable[str]) -> Iterator[str]:
        return (self.ours.joined([entry]) for entry in islice(entries, _MOST_ENTRIES_TRIED))

    def _telling_entries(self) -> list[str]:
        """The vocabulary's own entries that mix letters with other things: they show where a split falls."""
        mixed = [text for text in self.reference.vocabulary.ids if not (text[1:].isalpha() and text[1:].isascii())]
        return mixed[:: len(mixed) // _MOST_ENTRIES_TRIED + 1]

    def _disputed_entries(self) -> Iterator[str]:
        ours, theirs = self.reference.vocabulary, self.other.vocabulary
        yield from (text for text, token_id in ours.ids.items() if theirs.ids.get(text) != token_id)
        merges = zip(ours.merges or (), theirs.merges or (), strict=False)
        yield from ("".join(one) for one, other in merges if one != other)
