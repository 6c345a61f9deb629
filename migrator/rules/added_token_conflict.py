"""Some consumers read added tokens only from tokenizer.json, and 5.x's own classes only from the decoder."""

from collections.abc import Iterator

from migrator.formats import names, spelling
from migrator.results import Severity
from migrator.rules.support import portable_fix
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.rule import Problem, Rule
from migrator.wording import counted, quoted, some, some_tokens

_ADVICE = f"{portable_fix.ADVICE}, which writes into both the ids that transformers gives"


def find(checked: CheckedFolder) -> Iterator[Problem]:
    for problem in _conflicts(checked):
        can_fix = checked.readings.working and checked.reading.verified and not checked.load_error
        yield problem if can_fix else problem._replace(advice="Make the two agree", fixable=False)


def _conflicts(checked: CheckedFolder) -> Iterator[Problem]:
    file = checked.tokenizer_json
    if file is None or not checked.has_decoder:
        return
    decoder = {i: token.content for i, token in checked.folder[names.CONFIG].parsed(spelling.decoder_of).items()}
    stated = {token_id: token.content for token_id, token in file.added}
    clashes = [token_id for token_id, text in decoder.items() if text and stated.get(token_id, text) != text]
    if clashes:
        first = clashes[0]
        evidence = f"id {first} is {quoted(decoder[first])} here and {quoted(stated[first])} in {names.TOKENIZER}"
        more = f" ({counted(len(clashes), 'such id')})" if len(clashes) > 1 else ""
        severity: Severity = "error" if checked.readings.working else "warning"  # its own code may settle it
        yield Problem(
            names.CONFIG, evidence + more, "One of the two tokens gets another id than is stated", _ADVICE, severity
        )

    in_file, in_decoder = set(stated.values()), set(decoder.values())
    if absent := [text for i, text in decoder.items() if text and i not in stated and text not in in_file]:
        has_no_id = any(file.vocabulary.id_of(text) is None for text in absent)
        harm = "`tokenizers`, transformers.js and gguf " + (
            "have no id for it" if has_no_id else "may split it in text"
        )
        evidence = f"the decoder has {some_tokens(absent)}, and this file does not"
        yield Problem(names.TOKENIZER, evidence, harm, _ADVICE, None if has_no_id else "warning")
    if absent := [text for i, text in stated.items() if i not in decoder and text not in in_decoder]:
        losing = [
            loader.name for loader, one in checked.readings.working.items() if any(t not in one.ids for t in absent)
        ]
        harm = f"transformers {some(losing)} lose it" if losing else "Tools that read only the config miss it"
        evidence = f"{names.TOKENIZER} has {some_tokens(absent)}, and the decoder does not"
        yield Problem(names.CONFIG, evidence, harm, _ADVICE, None if losing else "warning")


RULE = Rule(
    "the decoder and tokenizer.json give an id different text, or one lacks the other's token",
    "error",
    find,
    portable_fix.fix,
    asks=True,
    order=34,
)
