"""The model uses its config's token ids as they stand: to index its embeddings, to pad, and to find a text's end."""

import re
from collections.abc import Iterator

from migrator.compare.proof import Allow
from migrator.formats import model_configs, names
from migrator.rules.support import model_facts
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.kinds import Kind
from migrator.rules.support.rule import Fix, Problem, Rule
from migrator.wording import quoted

_PAD = "pad_token_id"
# These classifiers read the last token that is not padding, and know padding only by its id.
_READS_LAST_TOKEN = re.compile(
    r"'(GPT|Llama|Mi[sx]tral|Ministral|Qwen|Gemma|Phi|OPT|Bloom|Falcon|Mpt|StableLm|Starcoder|SmolLM)\w*ForSequenceClassification"
)


def _problems(checked: CheckedFolder) -> Iterator[tuple[str, str, str]]:
    """(file, evidence, harm) for each pad id that is of no use."""
    folder, rows = checked.folder, model_configs.embedding_rows(checked.folder)
    pad = model_configs.text_settings(folder).get(_PAD)
    if pad is None and _READS_LAST_TOKEN.search(model_facts.architectures(folder)):
        yield names.MODEL_CONFIG, f"`{_PAD}` is unset", "The classifier raises on a batch of more than one text"
    if isinstance(pad, int) and rows and pad >= rows:
        harm = "Most models raise on it while they are built, and the rest on a padded batch"
        yield names.MODEL_CONFIG, f"`{_PAD}` is {pad}, but `vocab_size` is {rows}", harm
    pad = model_configs.generation_settings(folder).get(_PAD) if checked.kind is Kind.GENERATOR else None
    if isinstance(pad, list) or (isinstance(pad, int) and pad < 0):
        file = names.GENERATION_CONFIG if names.GENERATION_CONFIG in folder else names.MODEL_CONFIG
        yield file, f"`{_PAD}` is {quoted(str(pad))}", "`generate` raises on a batch, and the model cannot be saved"


def _pad_id(checked: CheckedFolder) -> int | None:
    token_id, rows = checked.reading.role_id("pad"), model_configs.embedding_rows(checked.folder)
    return token_id if checked.knows_class and token_id is not None and (rows is None or token_id < rows) else None


def find(checked: CheckedFolder) -> Iterator[Problem]:
    for file, evidence, harm in _problems(checked):
        token_id = _pad_id(checked)
        advice = (
            "Give the tokenizer a pad token, and write its id here"
            if token_id is None
            else f"Set it to the pad token's id, {token_id}"
        )
        yield Problem(file, evidence, harm, advice, fixable=token_id is not None)


def fix(checked: CheckedFolder) -> Fix:
    folder = checked.folder
    for file, *_ in _problems(checked):
        folder = model_configs.with_ids_in(file, folder, {_PAD: _pad_id(checked)})
    return Fix(folder, [Allow(["model setting"])])


RULE = Rule(
    "the model's `pad_token_id` is negative, past the embeddings, or missing from a classifier that needs it",
    "warning",
    find,
    fix,
    order=61,
)
