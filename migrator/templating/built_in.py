"""Renders the templates of tokmig's own text targets."""

import shlex
from typing import Any

from migrator import markdown, resources
from migrator.formats import jsontext


def rendered(name: str, **context: Any) -> bytes:
    import jinja2

    environment = jinja2.Environment(trim_blocks=True, keep_trailing_newline=True, undefined=jinja2.StrictUndefined)
    environment.filters |= {"python": repr, "shell": shlex.quote, "cell": markdown.cell, "markdown": markdown.text}
    return jsontext.encode(environment.from_string(resources.target_template(name)).render(context))
