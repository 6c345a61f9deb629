"""`tokenizers` ignores stated ids and closes gaps, while JavaScript, Swift, gguf and Python tokenizers trust them."""

from collections.abc import Iterator

from migrator.formats import names, spelling
from migrator.results import Severity
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.rule import Problem, Rule
from migrator.wording import quoted

_HARM = "Loaders that trust stated ids and those that number tokens themselves disagree"


def _stated(checked: CheckedFolder) -> dict[str, list[tuple[int, str]]]:
    folder, found = checked.folder, {}
    if file := checked.tokenizer_json:
        found[names.TOKENIZER] = [(token_id, token.content) for token_id, token in file.added]
    if checked.has_decoder:
        found[names.CONFIG] = [
            (i, token.content) for i, token in folder[names.CONFIG].parsed(spelling.decoder_of).items() if token.content
        ]
    elif names.ADDED in folder:
        found[names.ADDED] = [(i, text) for text, i in folder[names.ADDED].parsed(spelling.added_ids_of).items()]
    return found


def find(checked: CheckedFolder) -> Iterator[Problem]:
    reading, stated = checked.reading, _stated(checked)

    def severity(token_id: int, text: str) -> Severity:
        """An error only where a loader really gives the token another id."""
        moved = any(one.ids.get(text, token_id) != token_id for one in checked.readings.working.values())
        return "error" if moved else "warning"

    vocabulary = reading.vocabulary if checked.knows_class else None
    for name, pairs in stated.items():
        owners: dict[int, str] = {}
        ids: dict[str, int] = {}
        for token_id, text in pairs:
            if owners.setdefault(token_id, text) != text:
                evidence = f"{quoted(owners[token_id])} and {quoted(text)} both have id {token_id}"
                yield Problem(name, evidence, _HARM, "Give one of them a free id")
                break
            known = vocabulary.id_of(text) if vocabulary else None
            if (other := ids.setdefault(text, token_id if known is None else known)) != token_id:
                evidence = f"{quoted(text)} is stated as {token_id}, but already has id {other}"
                yield Problem(name, evidence, _HARM, "State each token once, with its real id")
                break
            if vocabulary and known is None and token_id < vocabulary.size:
                taken = next((piece for piece, i in vocabulary.ids.items() if i == token_id), None)
                if taken is not None:
                    evidence = f"{quoted(text)} is stated as {token_id}, which is {quoted(taken)} in the vocabulary"
                    yield Problem(name, evidence, _HARM, "Use `tokmig rename`, or a free id", severity(token_id, text))
                    break
    if vocabulary:
        beyond = {i: (name, text) for name, pairs in stated.items() for i, text in pairs if i >= vocabulary.size}
        for expected, token_id in enumerate(sorted(beyond), vocabulary.size):
            name, text = beyond[token_id]
            if token_id != expected and vocabulary.id_of(text) is None:
                evidence = f"{quoted(text)} is stated as {token_id}, but no token has id {expected}"
                yield Problem(name, evidence, _HARM, "Fill the gap with reserved tokens", severity(token_id, text))
                return


RULE = Rule("declared ids have a hole, or two tokens share one", "error", find, order=32)
