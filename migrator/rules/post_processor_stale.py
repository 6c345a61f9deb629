"""The post-processor holds ids of its own, which go stale when the vocabulary is trained anew or renumbered."""

from collections.abc import Iterator

from migrator.formats import names
from migrator.formats.folder import Folder
from migrator.formats.jsontext import Json
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.rule import Problem, Rule
from migrator.wording import quoted


def _stated(processor: Json) -> Iterator[tuple[str, int]]:
    for step in processor.get("processors", ()):
        yield from _stated(step)
    yield from (tuple(processor[key]) for key in ("cls", "sep") if key in processor)
    for token in processor.get("special_tokens", {}).values():
        yield from zip(token.get("tokens", ()), token["ids"], strict=False)


def _stale(checked: CheckedFolder) -> dict[tuple[str, int], int]:
    """For each token that the post-processor numbers wrongly, the id that the same file gives it in text."""
    file = checked.tokenizer_json
    if file is None or checked.load_error:
        return {}
    added = {token.content: token_id for token_id, token in file.added}
    found = {}
    for text, stated in _stated(file.document.get("post_processor") or {}):
        real = added[text] if text in added else file.vocabulary.id_of(text)
        if real is not None and real != stated:
            found[text, stated] = real
    return found


def find(checked: CheckedFolder) -> Iterator[Problem]:
    for (text, stated), real in _stale(checked).items():
        other = checked.reading.text_of(stated)
        evidence = f"the post-processor adds {quoted(text)} as id {stated}, but that token is {real}"
        harm = f"Every text gets {'an id that is no token' if other is None else quoted(other)} in its place"
        yield Problem(names.TOKENIZER, evidence, harm, f"Write {real}, unless the model was trained that way")


def _renumbered(processor: Json, ids: dict[str, int]) -> Json:
    changed: Json = {
        key: [processor[key][0], ids[processor[key][0]]]
        for key in ("cls", "sep")
        if key in processor and processor[key][0] in ids
    }
    if "processors" in processor:
        changed["processors"] = [_renumbered(step, ids) for step in processor["processors"]]
    if "special_tokens" in processor:
        changed["special_tokens"] = {
            name: token
            | {"ids": [ids.get(text, old) for text, old in zip(token["tokens"], token["ids"], strict=False)]}
            for name, token in processor["special_tokens"].items()
        }
    return processor | changed


def fix(checked: CheckedFolder) -> Folder:
    file = checked.tokenizer_json
    assert file
    ids = {text: real for (text, _), real in _stale(checked).items()}
    return file.in_folder(checked.folder, {"post_processor": _renumbered(file.document["post_processor"], ids)})


RULE = Rule(
    "the post-processor adds a token under another id than the vocabulary gives it",
    "warning",
    find,
    fix,
    asks=True,
    changes=["automatic ids"],
    order=45,
)
