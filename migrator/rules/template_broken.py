"""Loaders take a chat template as mere text, so a broken one shows only when `apply_chat_template` is called."""

from collections.abc import Iterator

from migrator import resources
from migrator.readers.transformers import classes
from migrator.rules.support.checked_chat import Template, chat_of
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.kinds import MAY_GENERATE, Kind
from migrator.rules.support.rule import Problem, Rule
from migrator.templating import samples
from migrator.templating.rendering import Failure
from migrator.wording import quoted, some_tokens

_RAISES = "`apply_chat_template` raises"
_CORRECT_IT = "Correct the template; `tokmig show --chat` prints what it renders"
_CALLS = ("tool call", "arguments as JSON text")


def _crash(template: Template, sample: str) -> Failure | None:
    outcome = template.tried.outcomes[sample]
    return outcome if isinstance(outcome, Failure) and outcome.kind == "crash" else None


def _is_for_ordinary_chat(checked: CheckedFolder, template: Template) -> bool:
    """Other templates may need tools, documents, an image, a pair of texts, or what the folder's own code passes."""
    texts = template.tried.texts
    needs_image = "image" in texts and "generation prompt" not in texts
    if template.name != "default" or needs_image:
        return False
    return checked.kind in MAY_GENERATE and not classes.has_own_code(checked.folder)


def _problem(template: Template, is_for_chat: bool) -> Problem | None:
    file, title, tried = template.file, template.title, template.tried
    failure = tried.failure
    if failure and failure.kind == "syntax":
        return Problem(
            file, f"{title} is not valid Jinja ({failure})", f"{_RAISES}, and servers refuse it", _CORRECT_IT
        )
    if template.source in resources.chat_templates() or template.source.endswith(".jinja"):
        evidence = f"{title} is only the name {quoted(template.source)}"
        return Problem(file, evidence, "Every prompt is that name", "Put the template's own text there")
    for sample in ("plain", "generation prompt") if is_for_chat else ():
        if crash := _crash(template, sample):
            return Problem(file, f"{title} fails on an ordinary conversation ({crash})", _RAISES, _CORRECT_IT)
    if failure:
        evidence = f"{title} accepts no sample conversation ({failure})"
        return Problem(file, evidence, f"{_RAISES} unless it gets the input that it wants", _CORRECT_IT, "warning")
    reads_other_keys = "messages" in template.source and "content" not in template.source
    if is_for_chat and reads_other_keys and samples.QUESTION not in tried.printed():
        evidence = f"{title} leaves out what the user says"
        advice = "Have it read each message's `role` and `content`"
        return Problem(file, evidence, "The model never sees the question", advice, "warning")
    return _problem_with_tools(template)


def _problem_with_tools(template: Template) -> Problem | None:
    takes_a_question = "generation prompt" in template.tried.texts
    if not (template.name == "tool_use" or (template.name == "default" and takes_a_question)):
        return None
    crash = _crash(template, "tools")
    # Templates differ in whether they want a call's arguments as a mapping or as JSON text, and either is fine.
    if "tool_calls" in template.source and all(_crash(template, sample) for sample in _CALLS):
        crash = crash or _crash(template, _CALLS[0])
    if crash is None:
        return None
    evidence = f"{template.title} fails on a conversation with tools ({crash})"
    return Problem(template.file, evidence, _RAISES, _CORRECT_IT, "warning")


def _of_gguf(templates: list[Template]) -> Iterator[Problem]:
    """llama.cpp has a Jinja of its own, which forgives more at run time. Only bad syntax is sure to fail there."""
    for template in templates:
        if (failure := template.tried.failure) and failure.kind == "syntax":
            evidence = f"{template.title} is not valid Jinja ({failure})"
            yield Problem(template.file, evidence, "llama.cpp cannot format a chat with it", _CORRECT_IT)


def find(checked: CheckedFolder) -> Iterator[Problem]:
    chat = chat_of(checked)
    if checked.kind is Kind.GGUF:
        yield from _of_gguf(chat.templates)
        return
    if chat.templates and chat.default is None:
        named = some_tokens(template.name for template in chat.templates)
        evidence = f"no chat template is called `default`, only {named}"
        yield Problem(chat.templates[0].file, evidence, f"{_RAISES} unless one is named", "Name one `default`")
    distinct = {(template.name, template.source): template for template in reversed(chat.copies)}
    for template in reversed(distinct.values()):
        if problem := _problem(template, _is_for_ordinary_chat(checked, template)):
            yield problem


RULE = Rule(
    "a chat template does not render, or named templates have no default", "error", find, order=39, concerns=set(Kind)
)
