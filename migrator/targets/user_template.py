"""`--template`: any other format, from the user's own Jinja. docs/targets.md describes the context."""

import os

from migrator.formats import jsontext, spelling
from migrator.formats.failed_downloads import refuse_empty, refuse_pointer
from migrator.formats.folder import File
from migrator.formats.jsontext import Json
from migrator.preset.source import Source
from migrator.targets import Output
from migrator.templating.sandbox import TemplateError, render


def context_of(source: Source) -> Json:
    tokens, listed = source.tokens, set(source.tokens.listed)
    entries = {
        text: {"id": tokens.ids.get(text), **spelling.as_entry(token), "listed": text in listed, "roles": []}
        for text, token in tokens.tokens.items()
    }
    for role, text in tokens.roles.items():
        entries[text]["roles"].append(role)
    return {
        "name": source.name,
        "tokens": list(entries.values()),
        "roles": {role: entries[text] for role, text in tokens.roles.items()},
        "listed": tokens.listed,
        "stop": tokens.stop,
        "config": tokens.settings,
        "length": None if tokens.unnumbered else tokens.length,
    }


def build(source: Source, path: str) -> Output:
    name = os.path.basename(path)
    file = File.at(path, name)
    refuse_pointer(file)
    refuse_empty(file)
    (text,) = render(file.text, [context_of(source)], path, tokens=len(source.tokens.tokens))
    if isinstance(text, TemplateError):
        raise text
    stem, suffix = os.path.splitext(name)
    return Output({stem if suffix in (".j2", ".jinja", ".jinja2") else name: jsontext.encode(text)})
