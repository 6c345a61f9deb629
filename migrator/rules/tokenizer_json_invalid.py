"""The file is really loaded. `tokenizers` seldom says what is wrong, so the usual causes are put in words."""

import json
from collections.abc import Iterator

from migrator.compare.proof import Allow
from migrator.formats import names
from migrator.formats.tokenizer_json import TokenizerJson
from migrator.formats.vocabulary import Merge
from migrator.model import FLAGS, Token
from migrator.readers.failures import Cause
from migrator.readers.transformers.versions import LOADERS
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.merges import broken_merge, is_merge_of
from migrator.rules.support.rule import Fix, Problem, Rule
from migrator.wording import quoted

_HARM = "`tokenizers` refuses the file, and so does every loader that is built on it"


def _merges_as_written(file: TokenizerJson) -> list[str]:
    if file.merges_are_pairs or not file.vocabulary.merges:
        return []
    return [merge for merge in json.loads(file.raw("merges")) if isinstance(merge, str)]


def _spaced_merges(file: TokenizerJson) -> list[str]:
    """A merge that is a string is split at its one space, so a token with a space in it cannot be written that way."""
    return [merge for merge in _merges_as_written(file) if merge.count(" ") > 1]


def _halves(merge: str, file: TokenizerJson) -> list[Merge]:
    """Each way to read the string as two tokens that make a third."""
    ids = file.vocabulary.ids
    splits = ((merge[:at], merge[at + 1 :]) for at, char in enumerate(merge) if char == " ")
    return [(left, right) for left, right in splits if is_merge_of(left, right, ids, _prefix_length(file))]


def _prefix_length(file: TokenizerJson) -> int:
    return len(str(file.document["model"].get("continuing_subword_prefix") or ""))


def _lacking_flag(file: TokenizerJson) -> str | None:
    return next((flag for entry in file.document["added_tokens"] for flag in FLAGS if flag not in entry), None)


def _causes(file: TokenizerJson) -> Iterator[Problem]:
    if flag := _lacking_flag(file):
        yield Problem(names.TOKENIZER, f"an added token lacks `{flag}`", _HARM, "Write every flag out")
    if spaced := _spaced_merges(file):
        evidence = f"the merge {quoted(spaced[0])} cannot be split, since one of its tokens holds a space"
        if unclear := [merge for merge in spaced if len(_halves(merge, file)) != 1]:
            advice = f"Save it again with merges as pairs; the vocabulary does not settle {quoted(unclear[0])}"
            yield Problem(names.TOKENIZER, evidence, _HARM, advice, fixable=False)
        else:
            yield Problem(names.TOKENIZER, evidence, _HARM, "Write the merges as pairs")
    elif evidence_of_merge := broken_merge(file.vocabulary.merges or [], file.vocabulary.ids, _prefix_length(file)):
        yield Problem(names.TOKENIZER, evidence_of_merge, _HARM, "Download or export it again", fixable=False)


def find(checked: CheckedFolder) -> Iterator[Problem]:
    file = checked.tokenizer_json
    if file and file.is_new_format:
        for _, loaders in checked.failures(Cause.NEW_FORMAT):
            evidence, harm = "this is format 2.0, from `tokenizers` 1.0", f"transformers {loaders} cannot read it"
            yield Problem(names.TOKENIZER, evidence, harm, "Ship the file as `tokenizers` 0.x saves it", fixable=False)
    elif file and checked.load_error:
        as_told = Problem(
            names.TOKENIZER, f"loading it gives {quoted(checked.load_error)}", _HARM, "Export it again", fixable=False
        )
        yield from list(_causes(file)) or [as_told]


def _as_declared(checked: CheckedFolder, file: TokenizerJson) -> dict[int, Token]:
    """The file's added tokens, with the flags that the other files give them where they give any."""
    best = checked.readings.best
    declared = {token.content: token for token in best.table.values()} if best else {}
    return {token_id: declared.get(token.content, token) for token_id, token in file.added}


def fix(checked: CheckedFolder) -> Fix:
    file = checked.tokenizer_json
    assert file
    members = {"added_tokens": file.with_added(_as_declared(checked, file))} if _lacking_flag(file) else {}
    halves = {merge: _halves(merge, file) for merge in _spaced_merges(file)}
    if not halves or any(len(found) != 1 for found in halves.values()):
        return Fix(file.in_folder(checked.folder, members))
    pairs = [list(halves[merge][0]) if merge in halves else merge.split(" ") for merge in _merges_as_written(file)]
    return Fix(
        file.with_merges(checked.folder, members, pairs),
        [Allow(["merges"]), Allow(["loading"], [loader for loader in LOADERS if not loader.reads_merge_pairs])],
    )


RULE = Rule("`tokenizers` cannot load tokenizer.json", "error", find, fix, changes=["flags", "matching"], order=11)
