"""Renders strangers' templates. Jinja's sandbox keeps them from the system, and this process bounds what they use.

Runs as a script. Each line of standard input is a job, and is answered by one line of JSON.
"""

import json
import shlex
import signal
import sys
import time
import traceback
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, NoReturn

import jinja2
from jinja2 import nodes
from jinja2.exceptions import SecurityError
from jinja2.ext import Extension
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.utils import Namespace

# What `strftime_now` takes for now, so that output can be repeated: noon on 15 January 2025.
_NOW = (2025, 1, 15, 12, 0, 0, 2, 15, 0)


class _Refusal(jinja2.TemplateError):
    """The template called `raise_exception`."""


class _TooMuchOutput(Exception):
    pass


class _Progress:
    """How much the running template has printed, and where its generation blocks lie."""

    size = 0
    spans: list[tuple[int, int]]


class _Generation(Extension):
    """transformers' `{% generation %}` block. As there, it is a call block, so a `set` inside it stays inside."""

    tags = {"generation"}  # noqa: RUF012

    def parse(self, parser: Any) -> nodes.Node:
        line = next(parser.stream).lineno
        body = parser.parse_statements(("name:endgeneration",), drop_needle=True)
        return nodes.CallBlock(self.call_method("_record"), [], [], body, lineno=line)

    def _record(self, caller: Callable[[], str]) -> str:
        text = caller()
        _Progress.spans.append((_Progress.size, _Progress.size + len(text)))
        return text


class _PublicNamespace(Namespace):
    """The newest transformers refuses to store a name that starts with an underscore."""

    def __init__(self, /, *args: Any, **kwargs: Any) -> None:
        super().__init__()
        for name, value in dict(*args, **kwargs).items():
            self[name] = value

    def __setitem__(self, name: str, value: Any) -> None:
        if str(name).startswith("_"):
            raise SecurityError(f"a namespace cannot hold {name!r}, which starts with an underscore")
        super().__setitem__(name, value)


def _refuse(message: object) -> NoReturn:
    raise _Refusal(str(message))


def _to_json(
    value: Any, ensure_ascii: bool = False, indent: Any = None, separators: Any = None, sort_keys: bool = False
) -> str:
    """transformers' `tojson`, which unlike Jinja's does not escape HTML or sort keys."""
    return json.dumps(value, ensure_ascii=ensure_ascii, indent=indent, separators=separators, sort_keys=sort_keys)


@cache
def _environment(for_chat: bool) -> jinja2.Environment:
    environment = ImmutableSandboxedEnvironment(
        trim_blocks=for_chat,
        lstrip_blocks=for_chat,
        keep_trailing_newline=not for_chat,
        undefined=jinja2.Undefined if for_chat else jinja2.StrictUndefined,
        extensions=["jinja2.ext.loopcontrols", _Generation],
        loader=jinja2.DictLoader({}),
        # Folding constants is a large part of compiling, and never pays for so few renderings.
        optimized=False,
    )
    environment.filters["tojson"] = _to_json
    environment.globals |= {"raise_exception": _refuse, "strftime_now": lambda format: time.strftime(format, _NOW)}
    if for_chat:
        environment.globals["namespace"] = _PublicNamespace
    else:
        environment.filters |= {"python": repr, "shell": shlex.quote}
    return environment


@lru_cache(maxsize=32)
def _compiled(source: str, for_chat: bool) -> jinja2.Template:
    return _environment(for_chat).from_string(source)


def _render(template: jinja2.Template, context: dict[str, Any], room: int) -> dict[str, Any]:
    _Progress.size, _Progress.spans = 0, []
    pieces = []
    for piece in template.generate(context):
        _Progress.size += len(piece)
        if _Progress.size > room:
            raise _TooMuchOutput
        pieces.append(piece)
    return {"text": "".join(pieces), "spans": _Progress.spans}


def _failure(kind: str, error: Exception) -> dict[str, Any]:
    if isinstance(error, MemoryError | RecursionError | _TooMuchOutput):
        raise error
    lines = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == "<template>"]
    said = "templates cannot include other files" if isinstance(error, jinja2.TemplateNotFound) else str(error)
    line = error.lineno if isinstance(error, jinja2.TemplateSyntaxError) else [1, *lines][-1]
    return {"kind": kind, "message": said[:300] or type(error).__name__, "line": line}


def _outcomes(job: dict[str, Any]) -> list[dict[str, Any]]:
    try:
        template = _compiled(job["source"], job["for_chat"])
    except Exception as error:
        return [_failure("syntax", error)] * len(job["contexts"])
    outcomes, room = [], job["characters"]
    for context in job["contexts"]:
        try:
            outcomes.append(_render(template, context, room))
            room -= _Progress.size
        except Exception as error:
            outcomes.append(_failure("refusal" if isinstance(error, _Refusal) else "crash", error))
    return outcomes


def _answer(job: dict[str, Any]) -> dict[str, Any]:
    try:
        return {"outcomes": _outcomes(job)}
    except _TooMuchOutput:
        return {"limit": "output"}
    except MemoryError:
        return {"limit": "memory"}
    except RecursionError:
        return {"limit": "recursion"}


def main() -> None:
    if sys.platform == "linux":
        import resource

        ceiling = resource.getrlimit(resource.RLIMIT_AS)[1]
        wanted = int(sys.argv[1]) if ceiling == resource.RLIM_INFINITY else min(int(sys.argv[1]), ceiling)
        resource.setrlimit(resource.RLIMIT_AS, (wanted, ceiling))
    for job in map(json.loads, sys.stdin):
        if sys.platform != "win32":
            # The signal's default action ends the process, even in the middle of one huge multiplication.
            signal.setitimer(signal.ITIMER_PROF, job["seconds"])
        answer = _answer(job)
        if sys.platform != "win32":
            signal.setitimer(signal.ITIMER_PROF, 0)
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
