"""Writes what the reference makes of a folder into the files, so that no reader is left to work it out."""

import msgspec

from migrator.edits import declaring
from migrator.edits.migrate import repairs
from migrator.formats import names, spelling
from migrator.formats.folder import Folder
from migrator.formats.jsontext import Json
from migrator.formats.tokenizer_json import TABLES, TokenizerJson
from migrator.formats.vocabulary import Merge
from migrator.model import STANDARD_ROLES
from migrator.readers.lone_file import read_alone
from migrator.readers.model_tables import same_tables, tables_of
from migrator.readers.pipeline import STAGES, Pipeline
from migrator.readers.transformers import sources
from migrator.readers.transformers.loader_reading import LoaderReading
from migrator.readers.transformers.reader import read_all

_ADDED_TOKEN_KEYS = ("content", "single_word", "lstrip", "rstrip", "normalized", "special")


def with_stated_tokens(folder: Folder, reference: LoaderReading) -> Folder:
    """A complete decoder and every role, with null for one that only some class supplies."""
    readings = read_all(folder).loaded.values()
    supplied = {role: None for role in STANDARD_ROLES if any(role in reading.roles for reading in readings)}
    config = folder.config
    if names.DECODER not in config:  # beside a decoder, the map's other keys would lose their force
        config = config | {k: v for k, v in folder.json(names.MAP).items() if k in reference.settings}
    config = declaring.with_roles(repairs.renamed_list(config), supplied | reference.roles)
    if reference.listed or names.LIST in config or any(reading.listed for reading in readings):
        config[names.LIST] = list(reference.listed)
    table = reference.table_as_matched if reference.in_rust else reference.table
    return folder.with_json(names.CONFIG, config | {names.DECODER: spelling.as_decoder(table)})


def with_stated_pipeline(folder: Folder, reference: LoaderReading) -> Folder:
    """tokenizer.json, made or changed so that read alone it is the reference's tokenizer."""
    pipeline, file = reference.rust_form, sources.tokenizer_json(folder)
    assert pipeline
    if "tokenizer_file" in folder.config:  # a path on the machine that saved it, which would now be followed
        folder = folder.with_json(names.CONFIG, repairs.without(folder.config, "tokenizer_file"))
    kind = pipeline.model["type"]
    if (
        file is None
        or Pipeline.stated_in(file).model["type"] != kind
        or not same_tables(reference.vocabulary, file.vocabulary, kind)
    ):
        return folder.with_changes({names.TOKENIZER: _whole_file(reference, pipeline, file)})
    members = _differing_members(reference, pipeline, file)
    if file.merges_are_pairs and (merges := _as_strings(file.vocabulary.merges or [])):
        return file.with_merges(folder, members, merges)
    return file.in_folder(folder, members) if members else folder


def _differing_members(reference: LoaderReading, pipeline: Pipeline, file: TokenizerJson) -> Json:
    alone, stated = read_alone(file), Pipeline.stated_in(file)
    members: Json = {
        stage: getattr(pipeline, stage) for stage in STAGES if pipeline.steps(stage) != stated.steps(stage)
    }
    if "model" in members or "type" not in file.document["model"]:
        members["model"] = pipeline.model | {
            key: file.document["model"][key] for key in TABLES if key in file.document["model"]
        }
    if (alone.automatic_ids, alone.pair) != (reference.automatic_ids, reference.pair):
        members["post_processor"] = reference.post_processor
    if file.added != sorted(reference.table_as_matched.items()):
        members["added_tokens"] = file.with_added(reference.table_as_matched)
    return members


def _as_strings(merges: list[Merge]) -> list[str] | None:
    """As `tokenizers` before 0.20 needs them. None where a token holds a space, which that form cannot carry."""
    spelt = list(map(" ".join, merges))
    return spelt if "".join(spelt).count(" ") == len(spelt) else None


def _whole_file(reference: LoaderReading, pipeline: Pipeline, old: TokenizerJson | None) -> bytes:
    model = pipeline.model | tables_of(reference.vocabulary, pipeline.model["type"])
    if "merges" in model:
        model["merges"] = _as_strings(model["merges"]) or model["merges"]
    added = [
        {"id": i} | {key: getattr(reference.table_as_matched[i], key) for key in _ADDED_TOKEN_KEYS}
        for i in sorted(reference.table_as_matched)
    ]
    document = {
        "version": "1.0",
        **{
            key: old.document.get(key) if old and reference.vocabulary is old.vocabulary else None
            for key in ("truncation", "padding")
        },
        "added_tokens": added,
        "normalizer": pipeline.normalizer,
        "pre_tokenizer": pipeline.pre_tokenizer,
        "post_processor": reference.post_processor,
        "decoder": pipeline.decoder,
        "model": model,
    }
    return msgspec.json.format(msgspec.json.encode(document), indent=2) + b"\n"
