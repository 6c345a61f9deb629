"""The class that a portable folder names: its own wherever that works, and else the generic one."""

from collections.abc import Iterator
from itertools import product

from migrator.edits.migrate import repairs
from migrator.formats import names
from migrator.formats.folder import Folder
from migrator.formats.jsontext import Json
from migrator.readers.transformers import classes
from migrator.readers.transformers.families import family_of
from migrator.readers.transformers.loader_reading import LoaderReading
from migrator.readers.transformers.versions import NEWEST, REFERENCES

# What a class supplies besides tokens and a pipeline. The generic class would supply other values.
_CARRIED = ("model_input_names", "padding_side", "clean_up_tokenization_spaces")
# Switches with which a class of transformers 5 may build the pipeline that it has in 4.
_SWITCHES = ("add_prefix_space", "legacy", "do_lower_case")


def reason_to_keep(folder: Folder, reference: LoaderReading) -> str | None:
    """Why the generic class cannot take the place of the reference's."""
    if classes.has_own_code(folder):
        return "the repository has tokenizer code of its own"
    cls = classes.named(classes.declared_name(folder).removesuffix("Fast"), REFERENCES[4]) or reference.cls
    if behaviour := family_of(cls).own_behaviour or family_of(reference.cls).own_behaviour:
        return f"{cls.name} must stay, for {behaviour}"
    if cls.name in ("PreTrainedTokenizer", classes.GENERIC_5):
        return None
    for name in (names.CONFIG, *names.PROCESSOR_CONFIGS):
        processor = str(folder.json(name).get("processor_class"))
        if classes.measured("processors", processor, REFERENCES[4]):
            return f"{cls.name} must stay, since {processor} asks for it"
    return f"{cls.name} must stay, since diffusers asks for it" if folder.is_pipeline_part() else None


def with_generic_class(folder: Folder, reference: LoaderReading) -> Folder:
    assert reference.pipeline
    config = repairs.without(folder.config, "from_slow")  # with which transformers 4 would ask for a Python class
    config |= {key: reference.settings[key] for key in _CARRIED} | {names.CLASS: classes.GENERIC}
    # The generic class of 4.57 lays this over a byte-level pre-tokenizer, and takes it as false where it is unsaid.
    splitter = reference.pipeline.pre_tokenizer or {}
    if splitter.get("type") == "ByteLevel" and (splitter["add_prefix_space"] or "add_prefix_space" in config):
        config["add_prefix_space"] = splitter["add_prefix_space"]
    return folder.with_json(names.CONFIG, config)


def with_named_class(folder: Folder, reference: LoaderReading) -> Folder:
    """transformers 4 needs a name that it knows, where 5 falls back on the generic class."""
    declared = classes.declared_name(folder)
    if reference.cls is classes.generic(NEWEST) and declared in ("", classes.GENERIC_5):
        return with_generic_class(folder, reference)
    return folder


def switch_settings(folder: Folder, reference: LoaderReading) -> Iterator[Json]:
    """Each way to set the class's switches otherwise than they are, the fewest first."""
    blueprint = classes.measured("blueprints", reference.cls.name, NEWEST) or {}
    keys = [key for key in _SWITCHES if key in blueprint.get("switches", ())]
    options = [[None, *(value for value in (True, False) if folder.config.get(key) is not value)] for key in keys]
    settings = ({k: v for k, v in zip(keys, values, strict=True) if v is not None} for values in product(*options))
    return iter(sorted(filter(None, settings), key=len))
