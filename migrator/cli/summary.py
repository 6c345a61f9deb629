"""A batch's results, counted by outcome and cause, each with the command to run next."""

import os
import shlex
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from migrator.cli.findings import SEVERITIES
from migrator.cli.printing import status_word
from migrator.cli.terminal import fits
from migrator.results import Result
from migrator.wording import counted

_STATUS_WORDS = {"errors": "with errors", "findings": "with warnings or advice"}
_RULE_ORDER = (*SEVERITIES, "fixed", "would fix")


class Row(NamedTuple):
    number: int
    what: str
    next_step: str = ""

    def lines(self) -> list[str]:
        return _with_next_step(f"{self.number:>7,}  {self.what}", self.next_step)


def _with_next_step(text: str, step: str) -> list[str]:
    """A command is never broken, so that it can be copied."""
    if not step:
        return [text]
    line = f"{text}  (next: {step})"
    return [line] if fits(line, err=True) else [text, f"{'':9}  next: {step}"]


class Summary:
    """Keeps counts and one example of each cause, so that it does not grow with the batch."""

    def __init__(self, command: str, paths: Sequence[str]) -> None:
        self.command, self.paths = command, shlex.join(paths)
        self.interrupted = self.has_written = False
        self._outcomes: Counter[tuple[str, str]] = Counter()
        self._portable: Counter[bool | None] = Counter()
        self._examples: dict[str, str] = {}

    @property
    def count(self) -> int:
        return self._outcomes.total()

    def add(self, result: Result) -> None:
        self._outcomes[status_word(result), result.cause] += 1
        self._portable[result.portable] += 1
        self.has_written |= bool(result.files) and not (result.preview or result.pull_request)
        self._examples.setdefault(result.cause, result.path)

    def headline(self) -> str:
        statuses: Counter[str] = Counter()
        for (status, _), count in self._outcomes.items():
            statuses[_STATUS_WORDS.get(status, status)] += count
        parts = ", ".join(f"{count:,} {status}" for status, count in statuses.most_common())
        folders = counted(self.count, "folder")
        lead = f"Interrupted after {folders}" if self.interrupted else folders
        return f"{lead}: {parts}" if parts else lead

    def rows(self) -> Iterator[Row]:
        for (status, cause), count in sorted(self._outcomes.items()):
            if cause:
                yield Row(count, f"{status}: {cause}", self._after_failure(cause))

    def lines(self) -> list[str]:
        """For a terminal. One folder's result speaks for itself."""
        if self.count <= 1 and not self.interrupted:
            return []
        return [self.headline(), *(line for row in self.rows() for line in row.lines())]

    def _after_failure(self, cause: str) -> str:
        return ""


class MigrateSummary(Summary):
    def __init__(self, paths: Sequence[str], portable: bool, out: str | None, writes: bool) -> None:
        super().__init__("migrate", paths)
        self._made_portable, self._out, self._writes = portable, out, writes
        self._previews_the_hub = False
        # A next command must not lose the options that were given. After `--out`, the copy is what to work on.
        self._again = f"tokmig {shlex.join(sys.argv[1:])}"
        self._copy = shlex.quote(out) if out and writes else None

    def rows(self) -> Iterator[Row]:
        if previewed := self._outcomes["would migrate", ""]:
            yield Row(previewed, "would migrate", self._to_write())
        yield from super().rows()
        if self._made_portable:
            yield Row(self._portable[True], "portable")
            if self._portable[False]:
                yield Row(self._portable[False], "not portable; each one's notes say why")
        elif self._portable[False]:
            yield Row(self._portable[False], "where readers still disagree", self._to_make_portable())

    def add(self, result: Result) -> None:
        super().add(result)
        self._previews_the_hub |= result.preview and result.path.startswith("hf://")

    def lines(self) -> list[str]:
        if self.count == 1 and self._previews_the_hub and self._writes:
            return ["Nothing was written. Add `--out DIR` to save a copy, or `--pr` to open a pull request"]
        if self.count == 1 and self._portable[False] and not self._made_portable:
            return [
                *super().lines()[:1],
                *_with_next_step("Readers still disagree on this folder", self._to_make_portable()),
            ]
        return super().lines()

    def _to_write(self) -> str:
        changes = [] if self._writes else ["without --check or --diff"]
        if self._previews_the_hub and not self._out:
            changes.append("with --out or --pr for the Hub")
        return f"the same command {', and '.join(changes)}"

    def _to_make_portable(self) -> str:
        return f"tokmig migrate {self._copy} --portable" if self._copy else f"{self._again} --portable"

    def _after_failure(self, cause: str) -> str:
        path = self._examples[cause]
        if not (os.path.exists(path) or path.startswith("hf://")):
            return "correct the path; one to write to goes after --out"
        example = shlex.quote(path)
        steps = {
            "loaders disagree": f"{self._again} --prefer 4",
            "ids unknown": f"tokmig migrate {example} --vocab VOCABULARY{' --out DIR' if self._out else ''}",
            "unreadable file": f"tokmig check {example}",
            "not possible": f"tokmig check {example}",
        }
        return steps.get(cause, "")


class CheckSummary(Summary):
    def __init__(self, paths: Sequence[str], with_advice: bool) -> None:
        super().__init__("check", paths)
        self._with_advice = with_advice
        self._can_be_made_portable = False
        self._rules: Counter[tuple[str, str]] = Counter()
        self._fixes: dict[tuple[str, str], str] = {}

    def add(self, result: Result) -> None:
        super().add(result)
        # Where no reader works, there are no ids to keep.
        is_stuck = any(one.rule == "loaders-disagree" and one.fix == "no" for one in result.findings or ())
        self._can_be_made_portable |= result.portable is False and "same" in result.readers.values() and not is_stuck
        for finding in result.findings or ():
            self._rules[finding.severity, finding.rule] += 1
            if finding.fix != "no":  # a fix that is a matter of judgement is looked at first
                option = "--fix" if finding.fix == "yes" else f"--diff --select {finding.rule}"
                self._fixes[finding.severity, finding.rule] = f"tokmig check {self.paths} {option}"
        self._rules.update(("would fix" if result.preview else "fixed", finding.rule) for finding in result.fixed)

    def rows(self) -> Iterator[Row]:
        if self._portable[True]:
            yield Row(self._portable[True], "portable")
        if self._portable[False]:
            yield Row(self._portable[False], "not portable", self._to_make_portable())
        yield from super().rows()
        hidden = 0
        for severity, rule in sorted(self._rules, key=lambda key: (_RULE_ORDER.index(key[0]), -self._rules[key])):
            if severity == "advice" and not self._with_advice:
                hidden += self._rules[severity, rule]
            else:
                yield Row(self._rules[severity, rule], f"{severity}: {rule}", self._fixes.get((severity, rule), ""))
        if hidden:
            yield Row(hidden, "advice, not shown", f"tokmig check {self.paths} --advice")

    def lines(self) -> list[str]:
        return super().lines() or _with_next_step(self.headline(), self._to_make_portable())

    def _to_make_portable(self) -> str:
        return f"tokmig migrate {self.paths} --portable" if self._can_be_made_portable else ""
