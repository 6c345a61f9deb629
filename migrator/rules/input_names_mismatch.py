"""People call `model(**tokenizer(text))`, so `model_input_names` decides what the model is passed."""

from collections.abc import Iterator

from migrator.formats import model_configs, names
from migrator.rules.support import model_facts
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.kinds import Kind
from migrator.rules.support.rule import Fix, Problem, Rule, with_settings
from migrator.wording import some

_KEY, _TYPES = "model_input_names", "token_type_ids"
_ENCODERS_WITHOUT_TYPES = ("distilbert", "modernbert")
# Its forward pass takes them, to tell images from text.
_DECODERS_WITH_TYPES = ("gemma3", "git")


def _wants_types(checked: CheckedFolder) -> bool | None:
    """None where it makes no difference, or where the model's own code decides."""
    folder, settings = checked.folder, model_configs.text_settings(checked.folder)
    if model_facts.has_own_model_code(folder) or settings.get("model_type") in _DECODERS_WITH_TYPES:
        return None
    if isinstance(types := settings.get("type_vocab_size"), int):
        return True if types > 1 and ":1" in (checked.reading.pair or "") and checked.kind is Kind.ENCODER else None
    has_none = settings.get("is_encoder_decoder") and "encoder" not in settings
    if has_none or model_facts.is_decoder_only(folder) or settings.get("model_type") in _ENCODERS_WITHOUT_TYPES:
        return False
    return None


def _wrong_loaders(checked: CheckedFolder, wanted: bool) -> list[str]:
    readings = [one for one in checked.readings.working.values() if not one.loader.slow]
    if not wanted and checked.kind is Kind.ENCODER:  # in transformers 5, a forward pass ignores unknown arguments
        readings = [one for one in readings if one.loader.generation == 4]
    inputs = {one.reader: one.settings.get(_KEY) for one in readings}
    return [reader for reader, given in inputs.items() if isinstance(given, list) and (_TYPES in given) != wanted]


def find(checked: CheckedFolder) -> Iterator[Problem]:
    wanted = _wants_types(checked)
    if wanted is None or not (loaders := some(_wrong_loaders(checked, wanted))):
        return
    if wanted:
        evidence = f"transformers {loaders} return no `{_TYPES}`, by which this model tells two texts apart"
        yield Problem(names.CONFIG, evidence, "A pair of texts silently gets other scores", f"Add it to `{_KEY}`")
    else:
        evidence = f"transformers {loaders} return `{_TYPES}`, which this model was not made for"
        harm = "Passing the encoding on makes the model or `generate` raise, or changes the output"
        yield Problem(names.CONFIG, evidence, harm, f"Set `{_KEY}` without it")


def fix(checked: CheckedFolder) -> Fix:
    inputs = [name for name in checked.reading.settings[_KEY] if name != _TYPES]
    if _wants_types(checked):
        inputs.insert(1, _TYPES)
    return with_settings(checked, {_KEY: inputs})


RULE = Rule(
    "the tokenizer returns `token_type_ids` to a model that takes none, or the reverse", "warning", find, fix, order=78
)
