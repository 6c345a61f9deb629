"""`add_special_tokens` replaces the list by default, so tokens that were added earlier drop out of it."""

from collections.abc import Iterator

from migrator.files import names
from migrator.files.folder import Folder
from migrator.release import declaring
from migrator.release.reflagging import with_decoder
from migrator.rules.rule import Problem, Rule
from migrator.rules.subject import Subject
from migrator.rules.tool_marker_special import special_markers
from migrator.wording import some_tokens


def _unlisted(subject: Subject) -> list[str]:
    reading = subject.reading
    markers = [text for text in subject.markers if text in reading.ids and reading.table[reading.ids[text]].special]
    accounted = {*reading.special, *special_markers(subject)} if markers else set()
    return [text for text in markers if text not in accounted]


def find(subject: Subject) -> Iterator[Problem]:
    if unlisted := _unlisted(subject):
        evidence = f"`{names.LIST}` lacks the template's special {some_tokens(unlisted)}"
        yield Problem(names.CONFIG, evidence, "Code that goes by `all_special_tokens` misses it", "Add it to the list")


def fix(subject: Subject) -> Folder:
    listed = [*subject.reading.listed, *_unlisted(subject)]
    return declaring.with_legacy_files(declaring.declared(with_decoder(subject.folder), {}, {}, listed))


RULE = Rule("template markers are special but missing from the list", "advice", find, fix, asks=True, changes=("list",))
