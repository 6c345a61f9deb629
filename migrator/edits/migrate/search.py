"""The search for the most explicit config that a set of loaders cannot tell from the original."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from migrator.compare.readings import encodes_like, unequal
from migrator.edits.migrate import repairs
from migrator.edits.migrate.legacy_merge import merged_configs
from migrator.formats import config_tokens, names
from migrator.formats.folder import Folder
from migrator.formats.jsontext import Json
from migrator.formats.names import DECODER, EXTRA, LIST
from migrator.model import STANDARD_ROLES, Token
from migrator.readers.failures import Cause, LoadFailure
from migrator.readers.transformers import classes, sources
from migrator.readers.transformers.loader_reading import LoaderReading, Readings
from migrator.readers.transformers.reader import read, read_all
from migrator.readers.transformers.sources import BorrowedIds
from migrator.readers.transformers.versions import BY_AUTHORITY, Loader


class Trial(NamedTuple):
    """A candidate, written out and read back."""

    config: Json
    folder: Folder
    readings: Readings
    passed: bool
    blamed: set[str]


@dataclass
class Search:
    folder: Folder
    before: Readings
    borrowed: BorrowedIds | None
    keep: Collection[Loader]
    repair: bool
    # A loader that only now reads the folder must encode as one that read it before.
    strict: bool = True
    _tried: list[Trial] = field(default_factory=list)

    @cached_property
    def kept(self) -> list[LoaderReading]:
        return [
            self.before.loaded[loader]
            for loader in BY_AUTHORITY
            if loader in self.keep and loader in self.before.loaded
        ]

    @cached_property
    def _stated(self) -> list[tuple[int, Token]] | None:
        file = sources.tokenizer_json(self.folder)
        return file.added if file else self.borrowed.added if self.borrowed else None

    @cached_property
    def _is_legacy(self) -> bool:
        return DECODER not in self.folder.config

    @cached_property
    def _trusts_ids(self) -> bool:
        return self.borrowed is not None or all(reading.verified for reading in self.kept)

    @cached_property
    def _sure_ids(self) -> dict[str, int]:
        """A built-in class may load a folder whose own code would number an appended token otherwise."""
        reading = self.kept[0]
        if self.borrowed or reading.refusal or not classes.has_own_code(self.folder):
            return reading.ids
        unknown_code = classes.Choice(reading.cls, LoadFailure(Cause.OWN_CODE, "it has code of its own"))
        stated = read(self.folder, reading.loader, choice=unknown_code).ids
        return {text: token_id for text, token_id in reading.ids.items() if text in stated}

    def best(self) -> Trial | None:
        for start in self._starts():
            if found := self._improved(start):
                return found
        return None

    @property
    def closest(self) -> Trial:
        """The first cautious candidate, for telling what stands in the way."""
        return self._trial(next(self._starts()))

    def _starts(self) -> Iterator[Json]:
        seen: list[Json] = []
        for start in self._unrepaired_starts():
            if start not in seen:
                seen.append(start)
                yield repairs.repaired(self.folder, self.before, start, self.borrowed) if self.repair else start

    def _unrepaired_starts(self) -> Iterator[Json]:
        if not self._is_legacy:
            yield self.folder.config
            return
        starts = []
        first_of_generation = {reading.loader.generation: reading for reading in reversed(self.kept)}
        for reading in reversed(first_of_generation.values()):
            for start in merged_configs(self.folder, reading, self._stated):
                starts.append(start)
                yield start
        # A stated token whose flags the loaders disagree on may still be left to each loader's own numbering.
        for start in starts:
            disputed = self._trial(start).blamed
            if self._trusts_ids and disputed:
                yield config_tokens.without_pins(start, disputed)

    def _trial(self, config: Json) -> Trial:
        if earlier := next((trial for trial in self._tried if trial.config == config), None):
            return earlier
        folder, after = self.folder, self.before
        if names.CONFIG not in folder or config != folder.config or not folder[names.CONFIG].is_plain_utf8:
            folder = folder.with_json(names.CONFIG, config).read_back()
            after = read_all(folder, self.borrowed)
        passed, blamed = True, set[str]()
        for old in self.kept:
            if old.loader not in after.loaded:
                passed = False
            elif rows := unequal(old, after.loaded[old.loader]):
                passed = False
                blamed.update(rows.keys("id"), rows.keys("flags"), rows.keys("matching"))
        if passed and self.strict:
            gained = (reading for loader, reading in after.working.items() if loader not in self.before.loaded)
            passed = all(any(encodes_like(new, old) for old in self.kept) for new in gained)
        self._tried.append(Trial(config, folder, after, passed, blamed))
        return self._tried[-1]

    def _improved(self, start: Json) -> Trial | None:
        """Most folders pass with every token made explicit. Otherwise, go token by token."""
        todo = self.open_texts(start)
        best = self._trial(self._explicit(start, todo, self.kept[0]))
        if best.passed:
            return best
        blamed = best.blamed
        best = self._trial(self._explicit(start, [text for text in todo if text not in blamed], self.kept[0]))
        if best.passed:
            todo = [text for text in todo if text in blamed]
        elif not (best := self._trial(start)).passed:
            return None
        for group in self._groups(todo):
            trials = map(self._trial, self._options(best.config, group))
            best = next((trial for trial in trials if trial.passed), best)
        return best

    def open_texts(self, config: Json) -> list[str]:
        """The tokens that the config could state more plainly than it does."""
        pinned = config_tokens.pinned_texts(config)
        objects = [token["content"] for token in config_tokens.spelt_tokens(config) if isinstance(token, dict)]
        named = [*self.kept[0].special, *(token.content for _, token in self._stated or ())]
        found = [*objects, *(text for text in named if text not in pinned), *(pinned if self._is_legacy else ())]
        ids = self._sure_ids
        if not self._trusts_ids:
            # A class may give its mask flags of its own, which an entry in the decoder would override.
            found = [text for text in found if text in pinned or text != self.kept[0].roles.get("mask")]
        return sorted({text for text in found if text in ids}, key=ids.__getitem__)

    def _groups(self, texts: Iterable[str]) -> Iterable[list[str]]:
        """Each standard role alone, and other tokens together where every loader treats them alike."""
        roles = {reading.roles.get(role) for reading in self.kept for role in STANDARD_ROLES}
        groups: dict[object, list[str]] = {}
        for text in texts:
            tokens = (reading.table[reading.ids[text]] if text in reading.ids else None for reading in self.kept)
            likeness = tuple(
                token and (*token.flags, r.ids[text] == self.kept[0].ids.get(text))
                for r, token in zip(self.kept, tokens, strict=True)
            )
            groups.setdefault(text if text in roles else likeness, []).append(text)
        return groups.values()

    def _options(self, config: Json, texts: list[str]) -> Iterator[Json]:
        yield from (self._explicit(config, texts, reading) for reading in self.kept)
        yield config_tokens.with_strings(config, config_tokens.pinned_texts(config).intersection(texts))
        yield from (self._pinned(config, texts, reading) for reading in self.kept)

    def _pinned(self, config: Json, texts: list[str], reading: LoaderReading) -> Json:
        known = {text for text in texts if text in reading.ids}
        if self._is_legacy and self._trusts_ids:
            config = config_tokens.without_pins(config, known)
        pinned, taken = config_tokens.pinned_texts(config), set(map(int, config[DECODER]))
        ids = {reading.ids[text] for text in known - pinned} - taken
        return config_tokens.with_pins(config, {token_id: reading.table[token_id] for token_id in ids})

    def _explicit(self, config: Json, texts: list[str], reading: LoaderReading) -> Json:
        config = self._pinned(config, texts, reading)
        done = config_tokens.pinned_texts(config).intersection(texts)
        config = config_tokens.with_strings(config, done)
        if not (self._is_legacy and self._trusts_ids and reading.knows_vocabulary):
            return config
        # What the class would supply is written out, but only tokens that the files hold anyway.
        stated = {token.content for _, token in self._stated or ()}

        def is_held(text: str) -> bool:
            return text in done and (text in stated or reading.vocabulary.id_of(text) is not None)

        for role in STANDARD_ROLES:
            text = reading.roles.get(role)
            if (
                text
                and f"{role}_token" not in config
                and all(r.roles.get(role) == text for r in self.kept)
                and is_held(text)
            ):
                config = config | {f"{role}_token": text}
        unlisted = set(reading.listed) - set(reading.roles.values())
        if (
            unlisted
            and LIST not in config
            and not config.get(EXTRA)
            and all(r.listed == reading.listed for r in self.kept)
            and all(map(is_held, reading.listed))
        ):
            config = config | {LIST: list(reading.listed)}
        return config
