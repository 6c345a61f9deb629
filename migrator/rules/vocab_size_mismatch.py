"""transformers builds a model from `vocab_size`, then refuses weights of any other shape."""

from collections.abc import Iterator

from migrator.compare.proof import Allow
from migrator.formats import model_configs, names
from migrator.readers.weights import size_keys
from migrator.readers.weights.embeddings import Embeddings
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.checked_weights import weights_of
from migrator.rules.support.rule import Fix, Problem, Rule
from migrator.wording import quoted


def _can_follow_weights(checked: CheckedFolder, embeddings: Embeddings) -> bool:
    """PyTorch also refuses a padding id that is past the table."""
    pad = model_configs.as_ids(model_configs.text_settings(checked.folder).get("pad_token_id"))
    return {one.rows for one in embeddings.tensors} == {embeddings.main.rows} and max(
        pad, default=0
    ) < embeddings.main.rows


def find(checked: CheckedFolder) -> Iterator[Problem]:
    embeddings = weights_of(checked).embeddings
    # A model's own code may pad its tables in any way, and a config of no known type is not transformers'.
    if embeddings is None or "auto_map" in embeddings.config or "model_type" not in embeddings.config:
        return
    for one in embeddings.misfits[:1]:
        is_fixable = _can_follow_weights(checked, embeddings)
        advice = "Restore the config and the weights that were saved together"
        if is_fixable:
            advice = f"Set `vocab_size` to {one.rows}. For more tokens, then run `tokmig generate PATH --weights`"
        evidence = f"`vocab_size` is {embeddings.stated}, but the weights have {one.rows} rows in {quoted(one.name)}"
        harm = "from_pretrained raises a size mismatch"
        yield Problem(names.MODEL_CONFIG, evidence, harm, advice, fixable=is_fixable)


def fix(checked: CheckedFolder) -> Fix:
    embeddings = weights_of(checked).embeddings
    assert embeddings and embeddings.stated
    config = size_keys.with_length(embeddings.config, embeddings.stated, embeddings.main.rows)
    return Fix(checked.folder.with_json(names.MODEL_CONFIG, config), [Allow(["model setting"])])


RULE = Rule("`vocab_size` is not the number of rows in the weights", "error", find, fix, asks=True, order=35)
