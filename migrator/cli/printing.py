"""A result as lines of text, and as an exit code."""

from migrator.cli.diffs import say_diff
from migrator.cli.findings import say_findings
from migrator.cli.terminal import say, say_paragraph
from migrator.cli.verdicts import verdict_line
from migrator.results import Result
from migrator.wording import some

_WOULD = {"migrated": "migrate", "generated": "write", "renamed": "rename", "restored": "restore", "extracted": "write"}
_MOST_DIFFERENCES = 40


def status_word(result: Result) -> str:
    return f"would {_WOULD[result.status]}" if result.preview and result.status in _WOULD else result.status


def say_result(result: Result, beside_diff: bool, with_files: bool = False, with_verdict: bool = False) -> None:
    """With a diff on standard output, the rest goes to standard error, so that the diff can be piped."""
    say_diff(result.diff)
    err = result.failed or beside_diff
    if result.failed:
        say_failure(result)
    else:
        remarks = "; ".join(filter(None, [verdict_line(result) if with_verdict else "", result.message]))
        files = f" ({some(result.files, most=8)})" if with_files and result.files else ""
        say_paragraph(f"{result.path}{': ' if remarks else ''}{remarks}{files}", status_word(result), err, indent=4)
    for difference in result.differences[:_MOST_DIFFERENCES]:
        say(f"  {difference}")
    if len(result.differences) > _MOST_DIFFERENCES:
        say("  and more: `--format markdown` sums them up, and `--json` lists them")
    for note in result.notes:
        say_paragraph(note, "  note:", err)
    say_findings(result, result.findings or [], beside_diff, offers_fixes=False)


def say_failure(result: Result) -> None:
    message = result.message if result.message.startswith(result.path) else f"{result.path}: {result.message}"
    say_paragraph(message, result.status, err=True, indent=4)


def exit_code(result: Result, check: bool = False) -> int:
    if result.failed:
        return 2
    return int(result.status in ("errors", "different", "incompatible") or (check and result.preview))
