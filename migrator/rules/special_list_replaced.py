"""`add_special_tokens` replaces the list by default, so tokens that were added earlier drop out of it."""

from collections.abc import Iterator

from migrator.edits import declaring
from migrator.edits.special_flag import with_decoder
from migrator.formats import names
from migrator.formats.folder import Folder
from migrator.rules.support.checked_chat import chat_of
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.kinds import MAY_GENERATE
from migrator.rules.support.rule import Problem, Rule
from migrator.rules.tool_marker_special import special_markers
from migrator.wording import some_tokens


def _unlisted(checked: CheckedFolder) -> list[str]:
    reading = checked.reading
    markers = [
        text
        for text in chat_of(checked).plain_markers
        if text in reading.ids and reading.table[reading.ids[text]].special
    ]
    accounted = {*reading.special, *special_markers(checked)} if markers else set()
    return [text for text in markers if text not in accounted]


def find(checked: CheckedFolder) -> Iterator[Problem]:
    if unlisted := _unlisted(checked):
        evidence = f"`{names.LIST}` lacks the template's special {some_tokens(unlisted)}"
        yield Problem(names.CONFIG, evidence, "Code that goes by `all_special_tokens` misses it", "Add it to the list")


def fix(checked: CheckedFolder) -> Folder:
    listed = [*checked.reading.listed, *_unlisted(checked)]
    return declaring.with_legacy_files(declaring.declared(with_decoder(checked.folder), {}, {}, listed))


RULE = Rule(
    "template markers are special but missing from the list",
    "advice",
    find,
    fix,
    asks=True,
    changes=["list"],
    order=60,
    concerns=MAY_GENERATE,
)
