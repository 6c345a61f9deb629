"""Chat templates, in each place where some consumer looks for one."""

from typing import Any

from migrator import limits
from migrator.errors import LimitError
from migrator.formats import jsontext, names
from migrator.formats.failed_downloads import refuse_stand_in
from migrator.formats.folder import File, Folder
from migrator.formats.gguf.folder import GgufFolder
from migrator.formats.jsontext import Json


def check_count(count: int, place: str) -> None:
    """Each template is rendered, with a time limit of its own."""
    if count > limits.CHAT_TEMPLATES:
        raise LimitError(f"the chat templates are past the limit of {limits.CHAT_TEMPLATES}", place)


def template_files(folder: Folder) -> dict[str, str]:
    check_count(sum(name.endswith(".jinja") for name in folder.files), folder.place)
    return {
        "default" if name == names.TEMPLATE else name.partition("/")[2].removesuffix(".jinja"): file.parsed(
            _as_loaders_read
        )
        for name, file in folder.files.items()
        if name.endswith(".jinja")
    }


def template_text(file: File) -> str:
    refuse_stand_in(file)
    return jsontext.with_plain_line_ends(file.text)


def _as_loaders_read(file: File) -> str:
    refuse_stand_in(file)
    return jsontext.with_plain_line_ends(file.text_with_mark)


def by_name(value: Any) -> dict[str, str]:
    """A config's `chat_template`, whether it is one text or several named ones."""
    if isinstance(value, list):
        value = {item.get("name"): item.get("template") for item in value if isinstance(item, dict)}
    templates = value if isinstance(value, dict) else {"default": value}
    return {name: text for name, text in templates.items() if isinstance(name, str) and isinstance(text, str) and text}


def copies(folder: Folder) -> dict[str, dict[str, str]]:
    """The templates by name, for each file that has any."""
    if isinstance(folder, GgufFolder):
        found = {folder.name: folder.templates if folder.has_tokenizer else {}}
    else:
        found = {
            names.TEMPLATE: template_files(folder),
            names.CONFIG: by_name(folder.config.get("chat_template")),
            names.PROCESSOR_TEMPLATE: by_name(folder.json(names.PROCESSOR_TEMPLATE).get("chat_template")),
        }
    check_count(max(map(len, found.values())), folder.place)
    return {file: templates for file, templates in found.items() if templates}


def inline_template(templates: dict[str, str]) -> str | list[Json]:
    """Named chat templates, as the config spells them."""
    if list(templates) == ["default"]:
        return templates["default"]
    return [{"name": name, "template": template} for name, template in templates.items()]
