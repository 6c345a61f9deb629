"""`--report`: a batch's summary and results as Markdown."""

import os
from collections.abc import Iterable, Iterator

from migrator import markdown
from migrator.cli import verdicts
from migrator.cli.findings import ids_by_readers, quoted_text, worst_first
from migrator.cli.printing import status_word
from migrator.cli.ranking import Ranking
from migrator.cli.summary import Summary
from migrator.errors import TokmigError
from migrator.results import Finding, Result


def refuse_bad_path(path: str) -> None:
    """A report is not journalled, so it replaces nothing but an earlier report."""
    if os.path.isdir(path) or not os.access(os.path.dirname(path) or os.curdir, os.W_OK):
        raise TokmigError("the report cannot be written here", path, "Name a file in an existing folder")
    if os.path.isfile(path):
        with open(path, "rb") as stream:
            if (first := stream.readline(100)) and first.strip() not in (b"# tokmig migrate", b"# tokmig check"):
                raise TokmigError("this is no earlier report, and would be replaced", path, "Name another file")


def write(path: str, summary: Summary, results: Ranking) -> None:
    with open(path, "w", encoding="utf-8") as report:
        report.writelines(f"{line}\n" for line in _lines(summary, results))


def _lines(summary: Summary, results: Ranking) -> Iterator[str]:
    yield from (f"# tokmig {summary.command}", "", markdown.code(summary.paths), "", summary.headline())
    if rows := list(summary.rows()):
        yield from ("", "| Count | Outcome | Next |", "|---:|---|---|")
        for count, what, step in rows:
            yield _row([f"{count:,}", what, markdown.cell(step) if step else ""])
    if summary.command == "check" and results.count:
        header = [title.capitalize() if title.isupper() else title for title in verdicts.table_header(results.readers)]
        yield from ("", "## Verdicts", "", _row(header), "|---" * len(header) + "|")
        for result in results:
            *cells, path = verdicts.table_row(result, results.readers)
            yield _row([*cells, markdown.cell(path)])
        yield from ("", verdicts.LEGEND)
    heading = ["", "## Folders", ""]
    for result in results:
        if (details := list(_details(result))) or result.files:
            outcome = ", ".join(filter(None, [status_word(result), verdicts.verdict_line(result)]))
            yield from (*heading, f"- {markdown.code(result.path)}: {outcome}", *details)
            heading = []


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _details(result: Result) -> Iterator[str]:
    for remark in filter(None, [result.message, *result.notes]):
        yield f"  - {markdown.text(remark)}"
    for finding in worst_first(result.findings or ()):
        yield from _finding(finding)
    for finding in result.fixed:
        yield f"  - {'would fix' if result.preview else 'fixed'}: {finding.rule}"


def _finding(finding: Finding) -> Iterator[str]:
    text = f"{finding.cause}. {finding.harm}." if finding.cause else finding.message
    yield f"  - **{finding.severity}: {finding.rule}**: {markdown.code(finding.file)}: {markdown.text(text)}"
    if finding.example:
        yield f"    - Example: {markdown.code(quoted_text(finding.example))}"
        yield from (f"      - {readers}: `{ids}`" for readers, ids in ids_by_readers(finding.example))
    if finding.advice:
        yield f"    - Next: {markdown.text(finding.advice)}"
