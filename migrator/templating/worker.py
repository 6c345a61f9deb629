"""Renders strangers' templates. Jinja's sandbox keeps them from the system, and this process bounds what they use.

Runs as a script. Each line of standard input is a job, and is answered by one line of JSON.
"""

import json
import shlex
import signal
import sys
import traceback
from typing import Any, NoReturn

import jinja2
from jinja2.ext import Extension
from jinja2.sandbox import ImmutableSandboxedEnvironment


class _Generation(Extension):
    """transformers' `{% generation %}` block, which only marks the assistant's text."""

    tags = {"generation"}  # noqa: RUF012

    def parse(self, parser: Any) -> Any:
        next(parser.stream)
        return parser.parse_statements(("name:endgeneration",), drop_needle=True)


def _raise(message: str) -> NoReturn:
    raise jinja2.TemplateError(message)


def _environment(for_chat: bool) -> jinja2.Environment:
    environment = ImmutableSandboxedEnvironment(
        trim_blocks=for_chat,
        lstrip_blocks=for_chat,
        keep_trailing_newline=not for_chat,
        undefined=jinja2.Undefined if for_chat else jinja2.StrictUndefined,
        extensions=["jinja2.ext.loopcontrols", _Generation],
        loader=jinja2.DictLoader({}),
    )
    environment.filters["tojson"] = lambda value, **options: json.dumps(value, **({"ensure_ascii": False} | options))
    environment.filters |= {"python": repr, "shell": shlex.quote}
    # A fixed date, so that output can be repeated.
    environment.globals |= {"raise_exception": _raise, "strftime_now": lambda _: "01 Jan 2000"}
    return environment


def _render(template: jinja2.Template, context: dict[str, Any], most: int) -> dict[str, Any]:
    pieces, size = [], 0
    for piece in template.generate(context):
        size += len(piece)
        if size > most:
            return {"limit": "output"}
        pieces.append(piece)
    return {"text": "".join(pieces)}


def _failure(error: Exception) -> dict[str, Any]:
    if isinstance(error, MemoryError | RecursionError):
        return {"limit": "memory" if isinstance(error, MemoryError) else "recursion"}
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == "<template>"]
    said = "templates cannot include other files" if isinstance(error, jinja2.TemplateNotFound) else str(error)
    return {"error": said[:300] or type(error).__name__, "line": getattr(error, "lineno", None) or [1, *lines][-1]}


def _answers(job: dict[str, Any]) -> list[dict[str, Any]]:
    try:
        template = _environment(job["for_chat"]).from_string(job["source"])
    except Exception as error:
        return [_failure(error)] * len(job["contexts"])
    answers = []
    for context in job["contexts"]:
        try:
            answers.append(_render(template, context, job["characters"]))
        except Exception as error:
            answers.append(_failure(error))
    return answers


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if sys.platform == "linux":
        import resource

        ceiling = resource.getrlimit(resource.RLIMIT_AS)[1]
        wanted = int(sys.argv[1]) if ceiling == resource.RLIM_INFINITY else min(int(sys.argv[1]), ceiling)
        resource.setrlimit(resource.RLIMIT_AS, (wanted, ceiling))
    for job in map(json.loads, sys.stdin):
        if sys.platform != "win32":
            # The signal's default action ends the process, even in the middle of one huge multiplication.
            signal.setitimer(signal.ITIMER_PROF, job["seconds"])
        answers = _answers(job)
        if sys.platform != "win32":
            signal.setitimer(signal.ITIMER_PROF, 0)
        print(json.dumps(answers), flush=True)


if __name__ == "__main__":
    main()
