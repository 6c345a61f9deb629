"""By default, servers decode with `skip_special_tokens`, and only then look for tool calls and reasoning."""

import re
from collections.abc import Iterator

from migrator.edits.special_flag import reflagged
from migrator.formats import model_configs, names
from migrator.formats.folder import Folder
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.kinds import MAY_GENERATE
from migrator.rules.support.rule import Problem, Rule
from migrator.wording import some_tokens

# Not Mistral's [TOOL_CALLS] and [THINK], which are special by design: its parsers keep special tokens themselves.
_MARKER = re.compile(
    r"<[|｜/]{0,2}((start|begin|end)_(of_)?)?(think(ing)?|thought|reasoning|(tool|function)[_▁]?calls?)"
    r"([_▁](start|begin|end))?[|｜]?>",
    re.IGNORECASE,
)


def special_markers(checked: CheckedFolder) -> list[str]:
    reading = checked.reading
    found = [text for text, i in reading.ids.items() if _MARKER.fullmatch(text) and reading.table[i].special]
    stops = model_configs.stop_ids(checked.folder)
    return [text for text in found if text not in reading.roles.values() and reading.ids[text] not in stops]


def find(checked: CheckedFolder) -> Iterator[Problem]:
    if markers := special_markers(checked):
        harm = "Decoding with `skip_special_tokens` drops it before a tool or reasoning parser sees it"
        yield Problem(names.CONFIG, f"`special` is set on {some_tokens(markers)}", harm, "Set `special: false`")


def fix(checked: CheckedFolder) -> Folder:
    return reflagged(checked.folder, special_markers(checked), special=False)


RULE = Rule(
    "a tool or reasoning marker is special, so decoding drops it",
    "advice",
    find,
    fix,
    asks=True,
    changes=("flags", "list", "pipeline"),
    order=58,
    concerns=MAY_GENERATE,
)
