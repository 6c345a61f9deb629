"""4.57 and 5.x prefer chat_template.jinja, 4.44 and TGI read only the config, and processors have a third file."""

from collections.abc import Iterator

from migrator.edits import chat_templates
from migrator.formats import names
from migrator.formats.folder import Folder
from migrator.rules.checked_folder import CheckedFolder
from migrator.rules.rule import Problem, Rule
from migrator.wording import some


def find(checked: CheckedFolder) -> Iterator[Problem]:
    copies = chat_templates.copies(checked.folder)
    # Jinja drops one newline at the end.
    defaults = {templates["default"].removesuffix("\n") for templates in copies.values() if "default" in templates}
    if len(defaults) > 1:
        evidence = f"the chat template's copies in {some(copies)} differ"
        yield Problem(
            next(iter(copies)), evidence, "The prompt depends on the loader", "Make them the same", fixable=False
        )
    elif copies and names.CONFIG not in copies:
        file = next(iter(copies))
        blind = (
            "transformers 4.44, TGI and older transformers.js"
            if file == names.TEMPLATE
            else "AutoTokenizer and servers"
        )
        evidence = f"the chat template is only in {some(copies)}"
        yield Problem(file, evidence, f"{blind} find none", f"Copy it into {names.CONFIG}")


def fix(checked: CheckedFolder) -> Folder:
    templates = next(iter(chat_templates.copies(checked.folder).values()))
    return chat_templates.with_templates(checked.folder, templates, as_file=False)


RULE = Rule(
    "the template's copies differ, or only one kind of consumer can find it", "warning", find, fix, changes=("setting",)
)
