"""A model looks each id up in an embedding table of `vocab_size` rows."""

from collections.abc import Iterator

from migrator.formats import model_configs, names
from migrator.model import STANDARD_ROLES
from migrator.rules.checked_folder import CheckedFolder
from migrator.rules.rule import Problem, Rule
from migrator.wording import counted, quoted


def find(checked: CheckedFolder) -> Iterator[Problem]:
    rows, reading = model_configs.embedding_rows(checked.folder), checked.reading
    if rows is None:
        return
    past = {text: token_id for text, token_id in reading.ids.items() if token_id >= rows}
    size = reading.vocabulary.size if reading.knows_vocabulary and (reading.verified or reading.cls.rust) else 0
    if not past and size <= rows:
        return
    evidence = f"the vocabulary has {size} tokens"
    if past:
        text, token_id = next(iter(past.items()))
        more = f" ({counted(len(past), 'such token')})" if len(past) > 1 else ""
        evidence = f"{quoted(text)} has id {token_id}{more}"
    # A model swaps its image and audio placeholders out before the lookup, a CTC model embeds no text, and
    # VITS's tokenizer spells every text out letter by letter.
    placeholders = {text for role, text in reading.roles.items() if role not in STANDARD_ROLES}
    is_harmless = reading.cls.name.endswith(("CTCTokenizer", "VitsTokenizer")) or (
        size <= rows and placeholders.issuperset(past)
    )
    harm = "The model has no row for it" if is_harmless else "The model raises IndexError on any text that holds it"
    advice = (
        f"Resize the embeddings to {max(size, max(past.values(), default=0) + 1)}, or rename a reserved slot instead"
    )
    yield Problem(
        names.MODEL_CONFIG, f"`vocab_size` is {rows}, but {evidence}", harm, advice, "warning" if is_harmless else None
    )


RULE = Rule("a token's id is not below `vocab_size`", "error", find, order=36)
