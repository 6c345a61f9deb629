"""Writes a chat template in each place where some consumer looks for it."""

from migrator.formats import jsontext, names
from migrator.formats.chat_templates import copies, inline_template, template_files
from migrator.formats.folder import Folder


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
