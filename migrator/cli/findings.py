"""Findings as text: what the files say, who is hurt, an example, and the next step."""

import json
import os
import shlex
from collections.abc import Iterable

from migrator.cli.terminal import say, say_paragraph, wraps
from migrator.results import Example, Finding, Result
from migrator.wording import visible

SEVERITIES = ("error", "warning", "advice")


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity))


def place_of(result: Result, finding: Finding) -> str:
    if os.path.isfile(result.path) or os.path.basename(result.path).partition("@")[0] == finding.file:
        return result.path
    return os.path.join(result.path, finding.file).removeprefix("./")


def quoted_text(example: Example) -> str:
    return json.dumps(example.text, ensure_ascii=False)


def ids_by_readers(example: Example) -> list[tuple[str, list[int]]]:
    """Readers that give the same ids share a row."""
    readers: dict[tuple[int, ...], list[str]] = {}
    for reader, ids in example.ids.items():
        readers.setdefault(tuple(ids), []).append(reader)
    return [(", ".join(names), list(ids)) for ids, names in readers.items()]


def say_findings(result: Result, findings: Iterable[Finding], err: bool, offers_fixes: bool = True) -> None:
    for finding in worst_first(findings):
        say_cause(result, finding, finding.severity, err)
        if finding.harm:
            say_paragraph(f"{finding.harm}.", err=err, indent=4)
        if finding.example:
            _say_example(finding.example, err)
        if finding.advice:
            say_paragraph(finding.advice, "    next:", err)
        if offers_fixes and finding.fix != "no" and not result.path.startswith("hf://"):
            option = "--fix" if finding.fix == "yes" else f"--fix --select {finding.rule}"
            say(f" tokmig check {shlex.quote(result.path)} {option}", "    run:", err)


def say_cause(result: Result, finding: Finding, word: str, err: bool) -> None:
    """For a pipe it is one line with the whole path, which an editor can open and a search can find."""
    cause = f"{finding.cause}." if finding.cause else finding.message
    if wraps(err):
        say(err=err)
        say(f"{finding.rule}, in {finding.file}", f"  {word}:", err)
        say_paragraph(cause, err=err, indent=4)
    else:
        say(f"{place_of(result, finding)}: {finding.rule}: {cause}", f"{word}:", err)


def _say_example(example: Example, err: bool) -> None:
    say(quoted_text(example), "    example:", err)
    rows = ids_by_readers(example)
    width = max((len(readers) for readers, _ in rows), default=0)
    for readers, ids in rows:
        say_paragraph(str(ids), f"      {visible(readers):<{width}} ", err)
