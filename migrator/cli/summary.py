"""A batch's results, counted by outcome and cause, for the terminal and for `--report`."""

import os
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import IO

from migrator import markdown
from migrator.cli.printing import status_word
from migrator.errors import TokmigError
from migrator.results import Result
from migrator.wording import counted


def refuse_bad_report_path(path: str) -> None:
    """A report is not journalled, so it replaces nothing but an earlier report."""
    if os.path.isdir(path) or not os.access(os.path.dirname(path) or os.curdir, os.W_OK):
        raise TokmigError("the report cannot be written here", path, "Name a file in an existing folder")
    if os.path.isfile(path):
        with open(path, "rb") as stream:
            if (first := stream.readline(100)) and first.strip() not in (b"# tokmig migrate", b"# tokmig check"):
                raise TokmigError("this is no earlier report, and would be replaced", path, "Name another file")


def _scratch_file() -> IO[str]:
    import tempfile

    return tempfile.TemporaryFile("w+", encoding="utf-8")


class Summary:
    """Keeps counts and one example of each kind, so that it does not grow with the batch."""

    def __init__(self, command: str, paths: Sequence[str], typed: Sequence[str], with_details: bool) -> None:
        """`typed` are all the arguments, which a next command must not lose."""
        self._command, self._paths, self._typed = command, shlex.join(paths), typed
        self.outcomes: Counter[tuple[str, str]] = Counter()
        self._rules: Counter[tuple[str, str, str]] = Counter()
        self._examples: dict[str, str] = {}
        self._details = _scratch_file() if with_details else None

    def add(self, result: Result) -> None:
        self.outcomes[status_word(result), result.cause] += 1
        self._examples.setdefault(result.cause, result.path)
        self._rules.update((finding.severity, finding.rule, finding.fix) for finding in result.findings or ())
        self._rules.update(("would fix" if result.preview else "fixed", finding.rule, "no") for finding in result.fixed)
        if self._details is None:
            return
        findings = [f"{f.severity}: {f.rule}: {f.file}: {f.message}" for f in result.findings or ()]
        lines = [*filter(None, [result.message]), *result.notes, *findings, *(f"fixed: {f.rule}" for f in result.fixed)]
        if lines or result.files:
            self._details.write(f"- {markdown.code(result.path)}: {status_word(result)}\n")
            self._details.writelines(f"  - {markdown.text(line)}\n" for line in lines)

    def headline(self) -> str:
        statuses: Counter[str] = Counter()
        for (status, _), count in self.outcomes.items():
            statuses[{"errors": "with errors", "findings": "with warnings or advice"}.get(status, status)] += count
        parts = (f"{count:,} {status}" for status, count in statuses.most_common())
        return f"{counted(statuses.total(), 'folder')}: {', '.join(parts)}"

    def rows(self) -> Iterator[tuple[int, str, str]]:
        """(count, what, the command to run next)."""
        for (status, cause), count in sorted(self.outcomes.items()):
            if cause or status == "would migrate":
                yield count, f"{status}: {cause}" if cause else status, self._next(cause)
        order = ("error", "warning", "advice", "fixed", "would fix")
        for (severity, rule, fix), count in sorted(
            self._rules.items(), key=lambda item: (order.index(item[0][0]), -item[1])
        ):
            option = {"yes": "--fix", "ask": f"--diff --select {rule}"}.get(fix)
            yield count, f"{severity}: {rule}", f"tokmig check {self._paths} {option}" if option else ""

    def _next(self, cause: str) -> str:
        example = shlex.quote(self._examples[cause])
        out = " --out DIR" if any(argument.startswith("--out") for argument in self._typed) else ""
        steps = {
            "": "the same command without --check or --diff, and with --out or --pr for the Hub",
            "loaders disagree": f"tokmig {shlex.join(self._typed)} --prefer 4",
            "ids unknown": f"tokmig migrate {example} --vocab VOCABULARY{out}",
            "unreadable file": f"tokmig check {example}",
            "not possible": f"tokmig check {example}",
        }
        return steps.get(cause, "") if self._command == "migrate" else ""

    def write_report(self, path: str) -> None:
        with open(path, "w", encoding="utf-8") as report:
            report.write(f"# tokmig {self._command}\n\n{markdown.code(self._paths)}\n\n{self.headline()}\n")
            if rows := list(self.rows()):
                report.write("\n| Count | Outcome | Next |\n|---:|---|---|\n")
                report.writelines(
                    f"| {n:,} | {what} | {markdown.cell(then) if then else ''} |\n" for n, what, then in rows
                )
            if self._details and self._details.tell():
                report.write("\n## Folders\n\n")
                self._details.seek(0)
                report.writelines(self._details)
