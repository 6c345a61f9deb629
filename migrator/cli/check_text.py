"""What `check` prints for a person: the verdicts first, then each folder's findings, worst first."""

from migrator.cli import verdicts
from migrator.cli.findings import say_cause, say_findings
from migrator.cli.printing import say_failure
from migrator.cli.ranking import Ranking
from migrator.cli.terminal import coloured, say, say_heading, say_paragraph, say_styled, wraps
from migrator.results import Agreement, Result
from migrator.wording import some, visible

_LABELS: dict[Agreement, str] = {"same": "same ids:", "differs": "differs:", "fails": "does not load:"}


def say_checked(results: Ranking, with_advice: bool, err: bool) -> None:
    """`err` sends it to standard error, to leave standard output to a diff."""
    if results.count == 1:
        _say_folder(next(iter(results)), with_advice=True, err=err)
    elif results.count:
        _say_table(results, err)
        for result in results:
            has_findings = any(with_advice or finding.severity != "advice" for finding in result.findings or ())
            if has_findings or result.failed or result.fixed or result.notes:
                say(err=err)
                _say_folder(result, with_advice, err)
        say(err=err)


def _say_table(results: Ranking, err: bool) -> None:
    header = verdicts.table_header(results.readers)
    widths = [max(len(title), len("same")) for title in header]
    say_heading("  ".join(title.ljust(width) for title, width in zip(header, widths, strict=True)), err)
    verdict_columns = 1 + len(results.readers)
    for result in results:
        *cells, path = verdicts.table_row(result, results.readers)
        padded = [cell.ljust(width) for cell, width in zip(cells, widths, strict=False)]
        verdict = [coloured(cell, err) for cell in padded[:verdict_columns]]
        say_styled("  ".join([*verdict, *padded[verdict_columns:], visible(path)]), err)
    if results.readers:
        say_paragraph(verdicts.LEGEND, "note:", err)


def _say_folder(result: Result, with_advice: bool, err: bool) -> None:
    if result.findings is not None:  # otherwise there is only a failure, which names the folder
        say_heading(": ".join(filter(None, [result.path, verdicts.verdict_word(result)])), err)
    for agreement, label in _LABELS.items():
        if readers := verdicts.readers_that(result, agreement):
            say_paragraph(readers, f"  {label:<14}", err)
    for note in result.notes:
        say_paragraph(note, "  note:", err)
    for finding in result.fixed:
        say_cause(result, finding, "would fix" if result.preview else "fixed", err)
    if result.fixed:
        if wraps(err):
            say(err=err)
        say_paragraph(f"{'would write' if result.preview else 'wrote'} {some(result.files, most=8)}", "  note:", err)
    say_findings(result, (f for f in result.findings or () if with_advice or f.severity != "advice"), err)
    if result.failed:
        say_failure(result)
