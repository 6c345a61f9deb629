"""A chat template, in each place where some consumer looks for it."""

from collections.abc import Mapping
from typing import Any

from migrator.formats import jsontext, names
from migrator.formats.folder import Folder
from migrator.formats.jsontext import Json
from migrator.readers.tokenizer import inline_template
from migrator.readers.transformers.arguments import template_files


def by_name(value: Any) -> dict[str, str]:
    """A config's `chat_template`, whether it is one text or several named ones."""
    if isinstance(value, list):
        value = {item.get("name"): item.get("template") for item in value if isinstance(item, dict)}
    templates = value if isinstance(value, dict) else {"default": value}
    return {name: text for name, text in templates.items() if isinstance(name, str) and isinstance(text, str) and text}


def copies(folder: Folder) -> dict[str, dict[str, str]]:
    """The templates by name, for each file that has any."""
    found = {
        names.TEMPLATE: template_files(folder),
        names.CONFIG: by_name(folder.config.get("chat_template")),
        names.PROCESSOR_TEMPLATE: by_name(folder.json(names.PROCESSOR_TEMPLATE).get("chat_template")),
    }
    return {file: templates for file, templates in found.items() if templates}


def with_templates(folder: Folder, templates: dict[str, str], as_file: bool = True) -> Folder:
    """The folder with these templates and no others: inline for 4.44 and servers, and as a file for later loaders."""
    config = {key: value for key, value in folder.config.items() if key != "chat_template" or templates}
    folder = folder.with_json(
        names.CONFIG, config | ({"chat_template": inline_template(templates)} if templates else {})
    )
    if template_files(folder) != templates:
        folder = folder.with_changes({name: None for name in folder.files if name.endswith(".jinja")})
        # A file's line ends are not read back as written, and files would hide any other named templates.
        if as_file and list(templates) == ["default"] and "\r" not in templates["default"]:
            folder = folder.with_changes({names.TEMPLATE: jsontext.encode(templates["default"])})
    if names.PROCESSOR_TEMPLATE in folder and "default" in templates:
        value = folder.json(names.PROCESSOR_TEMPLATE) | {"chat_template": templates["default"]}
        folder = folder.with_json(names.PROCESSOR_TEMPLATE, value)
    return folder


def with_equal_copies(folder: Folder) -> Folder:
    """The template that loaders prefer, in every place. A processor's own, as for images, must stay its own."""
    found = copies(folder)
    templates = next(iter(found.values()), {})
    own = found.get(names.PROCESSOR_TEMPLATE, templates).get("default")
    return with_templates(folder, templates) if templates and own == templates.get("default") else folder


def prompts(template: str, roles: Mapping[str, str], talks: list[Json], place: str) -> list[str | None]:
    """What the template prints for each talk, or None where it refuses."""
    from migrator.templating.sandbox import render

    shared = {f"{role}_token": text for role, text in roles.items()} | {"add_generation_prompt": True}
    texts = render(template, [shared | talk for talk in talks], place, for_chat=True)
    return [text if isinstance(text, str) else None for text in texts]
