"""transformers has had no default chat template since 4.44, and servers answer a chat request with an error."""

from collections.abc import Iterator

from migrator import resources
from migrator.edits import chat_templates
from migrator.formats import names
from migrator.formats.chat_templates import copies
from migrator.formats.folder import Folder
from migrator.readers.transformers import classes
from migrator.rules.support.checked_chat import chat_of
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.kinds import MAY_GENERATE
from migrator.rules.support.rule import Problem, Rule
from migrator.wording import some_tokens

# Each set of turn markers, of which the last hands the turn back, and the built-in template that prints them.
_FAMILIES = {
    ("<|im_start|>", "<|im_end|>"): "chatml",
    ("<|start_header_id|>", "<|end_header_id|>", "<|eot_id|>"): "llama3",
    ("<start_of_turn>", "<end_of_turn>"): "gemma",
    ("[INST]", "[/INST]"): "mistral",
    ("<|turn>", "<turn|>"): None,
    ("<|user|>", "<|assistant|>", "<|end|>"): None,
    ("<|assistant|>", "<|user|>"): None,
}


def _ends_generation(checked: CheckedFolder, marker: str) -> bool:
    return marker == checked.reading.roles.get("eos") or marker in chat_of(checked).stops


def _markers(checked: CheckedFolder) -> tuple[str, ...]:
    present = [markers for markers in _FAMILIES if all(text in checked.reading.ids for text in markers)]
    return max(present, key=lambda markers: _ends_generation(checked, markers[-1]), default=())


def find(checked: CheckedFolder) -> Iterator[Problem]:
    folder = checked.folder
    if copies(folder) or not (markers := _markers(checked)):
        return
    # A processor, the folder's own code and Mistral's library can each bring the chat format.
    if folder.json(names.PROCESSOR_CONFIG).get("chat_template") or classes.has_own_code(folder):
        return
    if names.TEKKEN in folder:
        return
    built_in = _FAMILIES[markers]
    advice = f"The built-in template `{built_in}` fits these markers" if built_in else "Add the model's own template"
    # A base model often has the markers, for its fine-tunes to use, but does not stop on them.
    is_chat_model = _ends_generation(checked, markers[-1])
    yield Problem(
        names.CONFIG,
        f"the tokenizer has the turn markers {some_tokens(markers)}, and no chat template",
        "`apply_chat_template` raises, and so chat requests to a server fail",
        advice if is_chat_model else f"A base model needs none. {advice}",
        "warning" if is_chat_model else "advice",
        fixable=built_in is not None,
    )


def fix(checked: CheckedFolder) -> Folder:
    path = resources.chat_templates()[str(_FAMILIES[_markers(checked)])]
    return chat_templates.with_templates(checked.folder, {"default": path.read_text("utf-8")})


RULE = Rule(
    "the tokenizer has turn markers and no chat template",
    "warning",
    find,
    fix,
    asks=True,
    changes=["template"],
    order=38,
    concerns=MAY_GENERATE,
)
