"""Who loads a folder and who gives the same ids: in words for one folder, and as a table row for many."""

from collections.abc import Iterable, Sequence

from migrator.formats import names
from migrator.results import Agreement, Result
from migrator.wording import some

_CELLS = {"same": "same", "differs": "diff", "fails": "fail"}
LEGEND = "same: the same ids and text; diff: other ids or text; fail: does not load; json: tokenizer.json read alone"


def readers_that(result: Result, agreement: Agreement) -> str:
    """As a list in prose."""
    readers = [reader for reader, found in result.readers.items() if found == agreement]
    return some((f"{reader} alone" if reader == names.TOKENIZER else reader for reader in readers), most=len(readers))


def verdict_word(result: Result) -> str:
    """Empty where there is no verdict, as for a preset with no base."""
    return {True: "portable", False: "not portable", None: ""}[result.portable]


def verdict_line(result: Result) -> str:
    """The verdict, with the readers that stand in its way."""
    differing, failing = readers_that(result, "differs"), readers_that(result, "fails")
    reasons = [differing and f"other ids or text in {differing}", failing and f"does not load in {failing}"]
    return f"{verdict_word(result)} ({'; '.join(filter(None, reasons))})" if any(reasons) else verdict_word(result)


def table_header(readers: Iterable[str]) -> list[str]:
    columns = ["json" if reader == names.TOKENIZER else reader for reader in readers]
    return ["PORTABLE", *columns, "ERRORS", "WARNINGS", "ADVICE", "FOLDER"]


def table_row(result: Result, readers: Sequence[str]) -> list[str]:
    portable = "failed" if result.failed else {True: "yes", False: "no", None: "-"}[result.portable]
    severities = [finding.severity for finding in result.findings or ()]
    counts = [str(severities.count(severity) or "-") for severity in ("error", "warning", "advice")]
    return [portable, *(_CELLS.get(result.readers.get(reader, ""), "-") for reader in readers), *counts, result.path]
