"""What two folders say beyond their readings: when to stop, the model's configs, and copies of the chat template."""

from migrator.compare.differences import Unequal
from migrator.formats import model_configs, names
from migrator.formats.chat_templates import by_name, template_files
from migrator.formats.folder import Folder
from migrator.formats.jsontext import Json
from migrator.readers.transformers import classes


def is_model_config(name: str) -> bool:
    return name.endswith("config.json") and name != names.CONFIG


def has_model_config(folder: Folder) -> bool:
    return names.MODEL_CONFIG in folder or names.GENERATION_CONFIG in folder


def unequal_configs(old: Folder, new: Folder, changed: list[str]) -> Unequal:
    """`changed` are the names of the files that are not the same bytes."""
    rows = Unequal()
    for name in changed:
        if name == names.PROCESSOR_TEMPLATE:
            rows.add("template", *({name: folder.json(name)} for folder in (old, new)))
        elif is_model_config(name):
            rows.add("model setting", _settings(old, name), _settings(new, name))
        is_text = name.endswith((".json", ".jinja")) and name in old and name in new
        if is_text and old[name].is_plain_utf8 and not new[name].is_plain_utf8:
            rows.add("file", {name: "plain UTF-8"}, {name: "a file with a byte-order mark, or UTF-16"})
    if names.MODEL_CONFIG in changed or names.GENERATION_CONFIG in changed:
        rows.add("stop", _stopping(old), _stopping(new))
    if names.CONFIG in changed or names.MODEL_CONFIG in changed:
        rows.add("pipeline", _own_code(old), _own_code(new))
    if names.CONFIG in changed and all(map(_hides_a_template, (old, new))):
        key = f"chat_template in {names.CONFIG}"
        rows.add("template", *({key: by_name(folder.config["chat_template"])} for folder in (old, new)))
    return rows


def _settings(folder: Folder, name: str) -> Json:
    # null switches a class's default off, and so is not the same as no key.
    return {f"{name}: {key}": "null" if value is None else value for key, value in folder.json(name).items()}


def _stopping(folder: Folder) -> Json:
    strings = model_configs.generation_settings(folder).get("stop_strings")
    stated = {"stop ids": model_configs.stop_ids(folder), "stop strings": strings}
    return {key: value for key, value in stated.items() if value}


def _hides_a_template(folder: Folder) -> bool:
    """Template files win in transformers, while other programs go on reading the config's copy."""
    return "chat_template" in folder.config and bool(template_files(folder))


def _own_code(folder: Folder) -> Json:
    """Which of the repository's classes `trust_remote_code` runs."""
    if not classes.has_own_code(folder):
        return {}
    return {"own code": classes.own_classes(folder), "class of the own code": classes.declared_name(folder)}
