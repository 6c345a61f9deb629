"""Findings as annotations for GitHub Actions."""

from migrator.cli.findings import ids_by_readers, place_of, quoted_text, worst_first
from migrator.results import Result
from migrator.wording import visible

_LEVELS = {"error": "error", "warning": "warning", "advice": "notice"}


def say_annotations(result: Result) -> None:
    for finding in worst_first(result.findings or ()):
        lines = [finding.message]
        if finding.example:
            lines.append(f"Example: {quoted_text(finding.example)}")
            lines += [f"{readers}: {ids}" for readers, ids in ids_by_readers(finding.example)]
        _annotate(_LEVELS[finding.severity], place_of(result, finding), finding.rule, lines)
    if result.failed:
        _annotate("error", result.path, "tokmig", [result.message])


def _annotate(level: str, file: str, title: str, lines: list[str]) -> None:
    path = visible(file).replace("%", "%25").replace(":", "%3A").replace(",", "%2C")
    message = "%0A".join(visible(line).replace("%", "%25") for line in lines)
    print(f"::{level} file={path},title={title}::{message}", flush=True)
