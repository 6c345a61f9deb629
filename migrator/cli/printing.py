"""Results as lines of text, JSON or GitHub annotations. Nothing from a file reaches a terminal unescaped."""

import json
import os
import sys

import msgspec
import typer

from migrator.results import Finding, Result
from migrator.wording import some, visible

_COLOURS = {
    "red": ("failed", "error", "different", "incompatible"),
    "yellow": ("conflict", "warning"),
    "cyan": ("advice",),
    "bright_black": ("unchanged", "note"),
}
_WOULD = {"migrated": "migrate", "generated": "write", "renamed": "rename", "restored": "restore", "extracted": "write"}
_MOST_DIFFERENCES = 40
_GITHUB_LEVELS = {"error": "error", "warning": "warning", "advice": "notice"}


def say(text: str, word: str = "", err: bool = False) -> None:
    """`word` leads the line, in its colour."""
    stream = sys.stderr if err else sys.stdout
    if word and stream.isatty() and not os.environ.get("NO_COLOR"):
        colour = next((colour for colour, words in _COLOURS.items() if word.strip(" :") in words), "green")
        word = typer.style(word, fg=colour, bold=True)
    print(f"{word} {visible(text)}" if word else visible(text), file=stream, flush=True)


def complain(message: str) -> None:
    say(message, "error:", err=True)


def say_json(value: object) -> None:
    print(json.dumps(msgspec.to_builtins(value)), flush=True)


def status_word(result: Result) -> str:
    return f"would {_WOULD[result.status]}" if result.preview and result.status in _WOULD else result.status


def say_result(result: Result, beside_diff: bool, with_files: bool = False) -> None:
    say_document(result.diff)
    if result.failed:
        say(
            result.message if result.message.startswith(result.path) else f"{result.path}: {result.message}",
            result.status,
            err=True,
        )
    else:
        files = f" ({some(result.files, most=8)})" if with_files and result.files else ""
        # With a diff on standard output, the rest goes aside so that the diff can be piped.
        say(
            f"{result.path}{': ' if result.message else ''}{result.message}{files}",
            status_word(result),
            err=beside_diff,
        )
    for difference in result.differences[:_MOST_DIFFERENCES]:
        say(f"  {difference}")
    if len(result.differences) > _MOST_DIFFERENCES:
        say("  and more, which `--json` lists")
    for note in result.notes:
        say(note, "  note:", err=result.failed or beside_diff)
    for finding in result.findings or ():
        say_finding(result, finding, beside_diff, in_place=False)


def say_document(text: str) -> None:
    """A diff or a file's text. A pipe gets its exact bytes, whatever the locale; a terminal gets it escaped."""
    if sys.stdout.isatty():
        for line in text.removesuffix("\n").split("\n") if text else ():
            print("\t".join(map(visible, line.removesuffix("\r").split("\t"))))
    elif text:
        sys.stdout.flush()
        sys.stdout.buffer.write(text.encode(errors="surrogateescape"))  # as a path that is not UTF-8 was given
    sys.stdout.flush()


def place_of(result: Result, finding: Finding) -> str:
    return result.path if os.path.isfile(result.path) else os.path.join(result.path, finding.file).removeprefix("./")


def say_finding(result: Result, finding: Finding, beside_diff: bool, in_place: bool = True) -> None:
    mark = {"yes": " [--fix]", "ask": f" [--fix --select {finding.rule}]", "no": ""}[finding.fix if in_place else "no"]
    say(
        f"{place_of(result, finding)}: {finding.rule}: {finding.message}{mark}",
        f"{finding.severity}:",
        err=beside_diff,
    )


def say_checked(result: Result, beside_diff: bool) -> None:
    say_document(result.diff)
    for finding in result.fixed:
        word = "would fix:" if result.preview else "fixed:"
        say(
            f"{place_of(result, finding)}: {finding.rule}: {finding.message.partition('. ')[0]}",
            word,
            err=beside_diff,
        )
    if result.fixed:
        say(
            f"{result.path}: {'would write' if result.preview else 'wrote'} {some(result.files, most=8)}",
            "note:",
            err=beside_diff,
        )
    for note in result.notes:
        say(f"{result.path}: {note}", "note:", err=beside_diff)
    for finding in result.findings or ():
        say_finding(result, finding, beside_diff)
    if result.failed:
        say(result.message, "failed", err=True)


def say_annotations(result: Result) -> None:
    def annotate(level: str, file: str, title: str, message: str) -> None:
        path = visible(file).replace("%", "%25").replace(":", "%3A").replace(",", "%2C")
        print(f"::{level} file={path},title={title}::{visible(message).replace('%', '%25')}")

    for finding in result.findings or ():
        annotate(_GITHUB_LEVELS[finding.severity], place_of(result, finding), finding.rule, finding.message)
    if result.failed:
        annotate("error", result.path, "tokmig", result.message)


def exit_code(result: Result, check: bool = False) -> int:
    if result.failed:
        return 2
    return int(result.status in ("errors", "different", "incompatible") or (check and result.preview))
