"""4.57 and 5.x prefer chat_template.jinja, 4.44 and TGI read only the config, and processors have a third file."""

from collections.abc import Iterator

from migrator.edits import chat_templates
from migrator.formats import names
from migrator.formats.chat_templates import copies
from migrator.formats.folder import Folder
from migrator.rules.checked_folder import CheckedFolder
from migrator.rules.rule import Problem, Rule
from migrator.wording import some


def find(checked: CheckedFolder) -> Iterator[Problem]:
    found = copies(checked.folder)
    # Jinja drops one newline at the end.
    defaults = {templates["default"].removesuffix("\n") for templates in found.values() if "default" in templates}
    if len(defaults) > 1:
        evidence = f"the chat template's copies in {some(found)} differ"
        yield Problem(
            next(iter(found)), evidence, "The prompt depends on the loader", "Make them the same", fixable=False
        )
    elif found and names.CONFIG not in found:
        file = next(iter(found))
        blind = (
            "transformers 4.44, TGI and older transformers.js"
            if file == names.TEMPLATE
            else "AutoTokenizer and servers"
        )
        evidence = f"the chat template is only in {some(found)}"
        yield Problem(file, evidence, f"{blind} find none", f"Copy it into {names.CONFIG}")


def fix(checked: CheckedFolder) -> Folder:
    templates = next(iter(copies(checked.folder).values()))
    return chat_templates.with_templates(checked.folder, templates, as_file=False)


RULE = Rule(
    "the template's copies differ, or only one kind of consumer can find it",
    "warning",
    find,
    fix,
    changes=["template"],
    order=44,
)
