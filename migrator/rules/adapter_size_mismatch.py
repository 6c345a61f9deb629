"""PEFT loads an adapter's saved embeddings into the base's, and raises unless they are the same size."""

from collections.abc import Iterator

from migrator.formats import names
from migrator.formats.safetensors_checkpoint import ADAPTER
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.checked_weights import weights_of
from migrator.rules.support.rule import Problem, Rule
from migrator.wording import quoted


def find(checked: CheckedFolder) -> Iterator[Problem]:
    weights = weights_of(checked)
    # One length in common will do, since an input table may be longer than the head by design.
    if not (weights.adapter_rows and weights.base_rows and {*weights.adapter_rows}.isdisjoint(weights.base_rows)):
        return
    rows, base_rows = weights.adapter_rows[0], weights.base_rows[0]
    evidence = f"the adapter has {rows} rows and its base, {quoted(weights.base_name)}, has {base_rows}"
    # AutoPeftModel grows the base to the length of a tokenizer that it finds beside the adapter.
    is_automatic = names.CONFIG in checked.folder and checked.tokenizer.tokens.length == rows > base_rows
    harm = "PeftModel.from_pretrained raises a size mismatch"
    advice = f"Resize the base before loading, with resize_token_embeddings({rows})"
    if is_automatic:
        yield Problem(ADAPTER, evidence, harm, f"{advice}, or load with AutoPeftModel", "warning")
    else:
        yield Problem(ADAPTER, evidence, f"{harm}, and so does AutoPeftModel", advice)


RULE = Rule("an adapter's embeddings are not the size of its base's", "error", find)
