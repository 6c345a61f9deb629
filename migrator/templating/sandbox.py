"""Renders a template that came from a stranger, in a worker process that is kept for the next one."""

import atexit
import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress

from migrator import limits
from migrator.errors import LimitError, TokmigError
from migrator.formats.jsontext import Json
from migrator.templating.rendering import Failure, Rendering

# Where the worker cannot time itself, or the machine is very busy.
_WALL_CLOCK_FACTOR = 30

_lock = threading.Lock()
_worker: "subprocess.Popen[bytes] | None" = None


class TemplateError(TokmigError):
    """The template is not valid Jinja, or raised."""


class PastLimit(Exception):
    """The template used more than it may. The argument is the bound, in words."""

    def at(self, place: str) -> LimitError:
        return LimitError(f"the template is past the limit of {self}", place)


def render(source: str, contexts: list[Json], place: str, tokens: int = 0) -> list[str | TemplateError]:
    """A user's own output template: the text for each context, or the error that it gave. Raises LimitError."""
    seconds = limits.TEMPLATE_SECONDS + tokens * limits.TEMPLATE_SECONDS_PER_TOKEN
    try:
        outcomes = _outcomes(source, contexts, seconds, for_chat=False)
    except PastLimit as limit:
        raise limit.at(place) from None
    return [
        outcome.text if isinstance(outcome, Rendering) else TemplateError(outcome.message, f"{place}:{outcome.line}")
        for outcome in outcomes
    ]


def render_chats(source: str, contexts: list[Json]) -> list[Rendering | Failure]:
    """A chat template, in transformers' own Jinja environment. Raises PastLimit."""
    return _outcomes(source, contexts, limits.TEMPLATE_SECONDS, for_chat=True)


def start_early() -> None:
    """Lets the worker start up beside other work, for a caller that is sure to render something later."""
    with _lock:
        if _worker is None:
            _start()


def _outcomes(source: str, contexts: list[Json], seconds: float, for_chat: bool) -> list[Rendering | Failure]:
    characters = limits.TEMPLATE_OUTPUT_CHARACTERS
    job = {"source": source, "contexts": contexts, "for_chat": for_chat, "seconds": seconds, "characters": characters}
    with _lock:
        # A worker that something else has killed says nothing about the template, so a new one gets the job.
        answer = _ask(job) or _ask(job)
    if answer is None:
        raise TokmigError("the process that renders templates was killed, or could not start")
    if "limit" in answer:
        bounds = {
            "time": f"{seconds:.2f} s of CPU",
            "output": f"{characters:,} characters of output",
            "memory": f"{limits.TEMPLATE_MEMORY_BYTES // limits.MEGABYTE} MB of memory",
            "recursion": "recursion",
        }
        raise PastLimit(bounds[answer["limit"]])
    return [
        Rendering(one["text"], [(start, end) for start, end in one["spans"]]) if "text" in one else Failure(**one)
        for one in answer["outcomes"]
    ]


def _ask(job: Json) -> Json | None:
    """The worker's answer, or None if it died of something other than the job's time limit."""
    worker = _worker or _start()
    assert worker.stdin and worker.stdout
    is_overdue = threading.Event()

    def give_up() -> None:
        is_overdue.set()
        worker.kill()

    watchdog = threading.Timer(job["seconds"] * _WALL_CLOCK_FACTOR, give_up)
    watchdog.daemon = True
    line = b""
    try:
        watchdog.start()
        with suppress(BrokenPipeError):
            worker.stdin.write(json.dumps(job).encode() + b"\n")
            worker.stdin.flush()
        line = worker.stdout.readline()
    finally:
        watchdog.cancel()
        if not line.endswith(b"\n"):
            _stop()
    if line.endswith(b"\n"):
        answer: Json = json.loads(line)
        return answer
    used_its_time = sys.platform != "win32" and worker.returncode == -signal.SIGPROF
    return {"limit": "time"} if used_its_time or is_overdue.is_set() else None


def _start() -> "subprocess.Popen[bytes]":
    global _worker
    script = os.path.join(os.path.dirname(__file__), "worker.py")
    command = [sys.executable, "-P", script, str(limits.TEMPLATE_MEMORY_BYTES)]
    # In a session of its own, Ctrl-C does not reach it. It ends when its input closes.
    _worker = subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True
    )
    return _worker


@atexit.register
def _stop() -> None:
    global _worker
    worker, _worker = _worker, None
    if worker:
        worker.kill()
        with suppress(BrokenPipeError):
            worker.communicate()


def _leave_worker_to_parent() -> None:
    global _worker
    worker, _worker = _worker, None
    if worker and worker.stdin and worker.stdout:
        worker.stdin.close()
        worker.stdout.close()
        worker.poll()  # it is no child of this process, so this marks it as ended here
    _lock.release()


if sys.platform != "win32":
    # A fork waits for the job in hand. Otherwise the child would inherit a lock that no thread of its own holds.
    os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_leave_worker_to_parent)
