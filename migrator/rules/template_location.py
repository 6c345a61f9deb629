"""4.57 and 5.x prefer chat_template.jinja, 4.44 reads only the config, and processors and TGI a third file too."""

from collections.abc import Iterator

from migrator.formats import names
from migrator.formats.chat_templates import copies, inline_template
from migrator.formats.folder import Folder
from migrator.rules.support.checked_chat import Template, chat_of
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.rule import Problem, Rule
from migrator.templating import samples
from migrator.wording import some


def _print_alike(one: Template, other: Template) -> bool:
    """On the samples that both accept. A processor's copy may differ in how it treats lists and media."""
    shared = one.tried.texts.keys() & other.tried.texts.keys()
    if names.PROCESSOR_TEMPLATE in (one.file, other.file):
        shared &= set(samples.ORDINARY)
    return bool(shared) and all(one.tried.texts[name] == other.tried.texts[name] for name in shared)


def _differing_copies(checked: CheckedFolder) -> Iterator[Problem]:
    chat = chat_of(checked)
    preferred = {template.name: template for template in chat.templates}
    for copy in chat.copies:
        first = preferred.get(copy.name, copy)
        # Jinja drops one newline at the end.
        if copy.source.removesuffix("\n") == first.source.removesuffix("\n"):
            continue
        evidence = f"{copy.title}'s copies in {first.file} and {copy.file} differ"
        if not _print_alike(first, copy):
            yield Problem(first.file, evidence, "The prompt depends on the loader", "Make them the same", fixable=False)
        elif copy.file != names.PROCESSOR_TEMPLATE:
            harm = "They print the sample conversations alike, but may not print all"
            yield Problem(first.file, evidence, harm, "Make them the same", "advice", fixable=False)


def find(checked: CheckedFolder) -> Iterator[Problem]:
    found = copies(checked.folder)
    if len(found) > 1 and (differing := list(_differing_copies(checked))):
        yield from differing
    elif found and names.CONFIG not in found:
        if names.TEMPLATE not in found:
            harm = "AutoTokenizer finds none"
        elif names.PROCESSOR_TEMPLATE in found:
            harm = "AutoTokenizer in transformers 4.44 finds none"
        else:
            harm = "transformers 4.44, TGI and older transformers.js find none"
        evidence = f"the chat template is only in {some(found)}"
        yield Problem(next(iter(found)), evidence, harm, f"Copy it into {names.CONFIG}")


def fix(checked: CheckedFolder) -> Folder:
    templates = next(iter(copies(checked.folder).values()))
    return checked.folder.with_json(names.CONFIG, checked.folder.config | {"chat_template": inline_template(templates)})


RULE = Rule(
    "the template's copies differ, or only one kind of consumer can find it",
    "warning",
    find,
    fix,
    changes=["template"],
    order=44,
)
