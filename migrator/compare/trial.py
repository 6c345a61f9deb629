"""Trial by encoding: whether two readings give the same ids and text, and if not, a short text that shows it."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Literal, NamedTuple

from migrator.compare import trial_texts
from migrator.formats.vocabulary import UNKNOWN_IDS
from migrator.model import STANDARD_ROLES
from migrator.readers.encoder import Encoder, encoder_for
from migrator.readers.lone_file import LONE_FILE
from migrator.readers.model_tables import same_tables, tables_of
from migrator.readers.pipeline import Pipeline
from migrator.readers.reading import Reading
from migrator.results import Example
from migrator.wording import quoted, some_tokens

# "unknown": the readers split text by different means, and tokmig can run only one of them, or neither.
Kind = Literal["fails", "ids", "pair", "text", "roles", "length", "unknown"]
_MOST_ENTRIES_TRIED = 3000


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


class _Trial(NamedTuple):
    reference: Reading
    other: Reading
    ours: Encoder
    theirs: Encoder

    def first_difference(self) -> Disagreement | None:
        """Other ids matter more than other text, so all the ids are tried first."""
        other_text, name = None, self.other.reader
        for text in self._texts():
            ours, theirs = self.ours.encode(text), self.theirs.encode(text)
            if ours != theirs:
                ids = {self.reference.reader: ours or [], name: theirs or []}
                return Disagreement(name, "ids", f"gives other ids for {quoted(text)}", Example(text, ids))
            if ours and name != LONE_FILE and self.other.in_rust and not other_text:
                wanted, got = self.ours.decode(ours), self.theirs.decode(ours)
                if wanted != got:
                    detail = f"decodes {quoted(text)} to {quoted(got)}, not {quoted(wanted)}"
                    other_text = Disagreement(
                        name, "text", detail, Example(text, {self.reference.reader: ours, name: ours})
                    )
        return other_text

    def _texts(self) -> Iterator[str]:
        reference, other = self.reference, self.other
        assert reference.rust_form and other.rust_form
        yield from trial_texts.PLAIN
        disputed = [
            t
            for one, two in ((reference, other), (other, reference))
            for i, t in one.table.items()
            if two.table.get(i) != t
        ]
        for text in islice(
            dict.fromkeys([*(t.content for t in disputed), *reference.matching_quirks, *other.matching_quirks]), 300
        ):
            yield from trial_texts.beside(text)
        yield from trial_texts.around(reference.table.values())
        if not reference.rust_form.encodes_like(other.rust_form):
            yield from trial_texts.every_character()
            yield from self._entries(self._telling_ids())
        if not _same_model_tables(reference, other):
            yield from self._entries(self._disputed_ids())

    def _entries(self, ids: Iterable[int]) -> Iterator[str]:
        return (self.ours.decode([token_id]) for token_id in islice(ids, _MOST_ENTRIES_TRIED))

    def _telling_ids(self) -> Iterator[int]:
        """The vocabulary's own entries that mix letters with other things: they show where a split falls."""
        ids = self.reference.vocabulary.ids
        mixed = [i for text, i in ids.items() if not (text[1:].isalpha() and text[1:].isascii())]
        return iter(mixed[:: len(mixed) // _MOST_ENTRIES_TRIED + 1])

    def _disputed_ids(self) -> Iterator[int]:
        ours, theirs = self.reference.vocabulary, self.other.vocabulary
        yield from (i for text, i in ours.ids.items() if theirs.ids.get(text) != i)
        merges = zip(*(tables_of(one, "BPE")["merges"] for one in (ours, theirs)), strict=False)
        yield from (ours.ids.get("".join(one), 0) for one, other in merges if one != other)
