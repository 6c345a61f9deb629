"""Runs a command that has one result, prints it and exits."""

import sys
from collections.abc import Callable
from typing import NoReturn, TypeVar

from migrator.cli import printing, terminal
from migrator.results import Result

T = TypeVar("T")


def run(job: Callable[[], Result], path: str, as_json: bool, check: bool = False, diff: bool = False) -> NoReturn:
    finish(value_of(job, path, as_json), as_json, check, diff)


def value_of(job: Callable[[], T], path: str, as_json: bool) -> T:
    """What the job returns. If it fails, the failure is printed and the command ends."""
    try:
        return job()
    except Exception as error:
        finish(Result.of_error(path, error), as_json)


def finish(result: Result, as_json: bool, check: bool = False, diff: bool = False) -> NoReturn:
    if as_json:
        terminal.say_json(result)
    elif result.failed and not result.differences:
        terminal.complain(result.message)
    else:
        printing.say_result(result, diff, with_files=True)
    sys.exit(printing.exit_code(result, check))
