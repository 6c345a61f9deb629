"""Renders a template that came from a stranger, in a worker process that is kept for the next one."""

import atexit
import json
import os
import subprocess
import sys
import threading
from contextlib import suppress

from migrator import limits
from migrator.errors import LimitError, TokmigError
from migrator.formats.jsontext import Json

# Where the worker cannot time itself, or the machine is very busy.
_WALL_CLOCK_FACTOR = 30

_lock = threading.Lock()
_workers: dict[int, "subprocess.Popen[bytes]"] = {}


class TemplateError(TokmigError):
    """The template is not valid Jinja, or raised."""


def render(
    source: str, contexts: list[Json], place: str, for_chat: bool = False, tokens: int = 0
) -> list[str | TemplateError]:
    """The text for each context, or the error that it gave. Raises LimitError."""
    seconds = limits.TEMPLATE_SECONDS + tokens * limits.TEMPLATE_SECONDS_PER_TOKEN
    characters = limits.TEMPLATE_OUTPUT_CHARACTERS
    answers = _ask(
        {"source": source, "contexts": contexts, "for_chat": for_chat, "seconds": seconds, "characters": characters}
    )
    bounds = {
        "time": f"{seconds:.2f} s of CPU",
        "output": f"{characters:,} characters of output",
        "memory": f"{limits.TEMPLATE_MEMORY_BYTES // limits.MEGABYTE} MB of memory",
        "recursion": "recursion",
    }
    for answer in answers:
        if "limit" in answer:
            raise LimitError(f"the template is past the limit of {bounds[answer['limit']]}", place)
    return [a["text"] if "text" in a else TemplateError(a["error"], f"{place}:{a['line']}") for a in answers]


def _ask(job: Json) -> list[Json]:
    with _lock:
        # By process: a fork must not share its parent's worker.
        worker = _workers.get(os.getpid()) or _start()
        assert worker.stdin and worker.stdout
        watchdog = threading.Timer(job["seconds"] * _WALL_CLOCK_FACTOR, worker.kill)
        watchdog.start()
        line = b""
        try:
            with suppress(BrokenPipeError):
                worker.stdin.write(json.dumps(job).encode() + b"\n")
                worker.stdin.flush()
            line = worker.stdout.readline()
        finally:
            watchdog.cancel()
            if not line.endswith(b"\n"):
                _stop()
    answers: list[Json] = json.loads(line) if line.endswith(b"\n") else [{"limit": "time"}]
    return answers


def _start() -> "subprocess.Popen[bytes]":
    script = os.path.join(os.path.dirname(__file__), "worker.py")
    command = [sys.executable, "-P", script, str(limits.TEMPLATE_MEMORY_BYTES)]
    worker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    _workers[os.getpid()] = worker
    return worker


@atexit.register
def _stop() -> None:
    if worker := _workers.pop(os.getpid(), None):
        worker.kill()
        with suppress(BrokenPipeError):
            worker.communicate()
