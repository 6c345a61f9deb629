"""Training scripts switch `add_eos_token` on, and it is saved with the tokenizer."""

from collections.abc import Iterator

from migrator.compare.proof import Allow
from migrator.edits import automatic_tokens
from migrator.formats import names
from migrator.readers.post_processor import AutomaticIds
from migrator.rules.support import model_facts
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.kinds import Kind
from migrator.rules.support.rule import Fix, Problem, Rule
from migrator.wording import quoted, some


def find(checked: CheckedFolder) -> Iterator[Problem]:
    eos = checked.reading.role_id("eos")
    # A BERT that was trained as a decoder puts tokens around every text, by design.
    if not model_facts.is_decoder_only(checked.folder) or checked.reading.roles.get("sep"):
        return
    if loaders := [one.reader for one in checked.readings.working.values() if eos in one.automatic_ids.after]:
        evidence = f"transformers {some(loaders)} put {quoted(checked.reading.roles['eos'])} after every text"
        harm = "The model takes a prompt for a finished text, and stops or starts on another"
        yield Problem(names.CONFIG, evidence, harm, "Switch `add_eos_token` off, in the post-processor too")


def fix(checked: CheckedFolder) -> Fix:
    reading = checked.reading
    texts = {token_id: token.content for token_id, token in reading.table.items()}
    folder = automatic_tokens.with_post_processor(checked.folder, AutomaticIds(reading.automatic_ids.before), texts)
    folder = folder.with_json(names.CONFIG, checked.config | {"add_eos_token": False})
    return Fix(folder, [Allow(["automatic ids"]), Allow(["setting"], rows=["add_eos_token"])])


RULE = Rule(
    "encoding puts eos after a prompt for a decoder-only model",
    "warning",
    find,
    fix,
    asks=True,
    order=47,
    concerns=[Kind.GENERATOR],
)
