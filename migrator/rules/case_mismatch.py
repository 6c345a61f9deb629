"""BERT's class lowers the case unless `do_lower_case` says otherwise, whatever its vocabulary was trained on."""

import string
from collections.abc import Iterator

from migrator.compare.proof import Allow
from migrator.formats import names
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.rule import Fix, Problem, Rule, with_settings

_KEY = "do_lower_case"
# Of the words in a cased vocabulary, a third or so have a capital. Fewer than this are strays.
_CASED_SHARE = 0.1


def _is_cased(checked: CheckedFolder) -> bool | None:
    """None where the vocabulary is not plainly the one or the other."""
    words = list(filter(str.isalpha, checked.reading.vocabulary.ids))
    capitalised = sum(map(str.istitle, words))
    with_case = capitalised + sum(map(str.islower, words))
    if with_case < len(string.ascii_lowercase) or 0 < capitalised < _CASED_SHARE * with_case:
        return None
    return capitalised > 0


def find(checked: CheckedFolder) -> Iterator[Problem]:
    reading = checked.reading
    if not (checked.knows_class and reading.pipeline and reading.pipeline.model["type"] == "WordPiece"):
        return
    steps = reading.pipeline.steps("normalizer")
    if [step.get("type") for step in steps] != ["BertNormalizer"]:
        return
    lowers = bool(steps[0].get("lowercase"))
    if _is_cased(checked) != lowers:
        return
    advice = f"Set `{_KEY}` to {str(not lowers).lower()}, unless the model was trained that way"
    if lowers:
        harm = "Names and first words get other ids than the vocabulary has for them"
        yield Problem(names.CONFIG, "text is put in lower case, but the vocabulary is cased", harm, advice)
    else:
        harm = "Every word with a capital becomes the unknown token"
        yield Problem(names.CONFIG, "text keeps its case, but the vocabulary has no capitals", harm, advice)


def fix(checked: CheckedFolder) -> Fix:
    lowers = not _is_cased(checked)
    made = with_settings(checked, {_KEY: lowers})
    folder, file = made.folder, checked.tokenizer_json
    if file and "lowercase" in (normalizer := file.document.get("normalizer") or {}):
        folder = file.in_folder(folder, {"normalizer": normalizer | {"lowercase": lowers}})
    return Fix(folder, [*made.allowed, Allow(["pipeline"], rows=["normalizer"])])


RULE = Rule(
    "a WordPiece tokenizer lowers the case for a cased vocabulary, or keeps it for an uncased one",
    "warning",
    find,
    fix,
    asks=True,
    order=43,
)
