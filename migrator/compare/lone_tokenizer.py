"""Two `tokenizer.json` files as the `tokenizers` library reads them, with no config laid over them."""

from typing import Any

from migrator.compare.differences import Unequal, parting
from migrator.compare.readings import add_token_rows, automatic_ids_row
from migrator.compare.renamed import Renames
from migrator.compare.vocabularies import add_vocabulary_rows
from migrator.formats.jsontext import Json
from migrator.formats.spelling import settled
from migrator.formats.tokenizer_json import TABLES, TokenizerJson
from migrator.readers.pipeline import Pipeline
from migrator.readers.post_processor import AutomaticIds, stated_automatic_ids, stated_pair

_TEXT_STAGES = ("normalizer", "pre_tokenizer", "decoder")
_MEMBERS_WITH_ROWS = (*_TEXT_STAGES, "model", "post_processor", "added_tokens", "role_to_token")
# Values that mean the same as leaving the key out.
_UNSAID: Json = {
    "version": "1.0",
    "fuse_unk": False,
    "byte_fallback": False,
    "ignore_merges": False,
    "dropout": 0,
    "end_of_word_suffix": "",
}


def unequal_tokenizer_json(old: TokenizerJson, new: TokenizerJson, renames: Renames) -> Unequal:
    rows = Unequal()
    before, after = ([(i, settled(token)) for i, token in file.added] for file in (old, new))
    before = [(token_id, renames.token(token)) for token_id, token in before]
    if before != after:
        add_token_rows(rows, before, after)
        _add_order_row(rows, [t.content for _, t in before], [t.content for _, t in after], new)
    add_vocabulary_rows(rows, renames.vocabulary(old.vocabulary), new.vocabulary)
    stated = Pipeline.stated_in(new)
    expected = renames.pipeline(Pipeline.stated_in(old), stated)
    if any(expected.steps(stage) != stated.steps(stage) for stage in _TEXT_STAGES):  # type: ignore[arg-type]
        rows.add("pipeline", *(_text_stages(pipeline) for pipeline in (expected, stated)))
    rows.add("pipeline", _model_options(old), _model_options(new))
    if old.document.get("post_processor") != new.document.get("post_processor"):
        rows.add("automatic ids", _post_processing(old), _post_processing(new))
    rows.add("setting", _other_members(old), _other_members(new))
    rows.add("setting", *({"roles": file.document.get("role_to_token") or {}} for file in (old, new)))
    return rows


def _add_order_row(rows: Unequal, old: list[str], new: list[str], file: TokenizerJson) -> None:
    """`tokenizers` numbers added tokens in the order of the file, whatever ids it states."""
    shared = set(old) & set(new)
    orders = [[text for text in dict.fromkeys(side) if text in shared] for side in (old, new)]
    if orders[0] != orders[1]:
        appended = ([text for text in order if file.vocabulary.id_of(text) is None] for order in orders)
        rows.add("id", *({None: texts} for texts in parting(*appended)))


def _text_stages(pipeline: Pipeline) -> Json:
    return {stage: words for stage, words in pipeline.described().items() if stage in _TEXT_STAGES}


def _said(members: Json) -> Json:
    return {key: value for key, value in members.items() if value not in (None, _UNSAID.get(key))}


def _model_options(file: TokenizerJson) -> Json:
    options = _said({key: value for key, value in Pipeline.stated_in(file).model.items() if key not in TABLES})
    if options.get("type") == "BPE" and not options.get("continuing_subword_prefix"):
        options.pop("continuing_subword_prefix", None)
    return {f"model.{key}": value for key, value in options.items()}


def _other_members(file: TokenizerJson) -> Json:
    """Padding, truncation, and whatever a later format adds."""
    members = _said({key: value for key, value in file.document.items() if key not in _MEMBERS_WITH_ROWS})
    if isinstance(truncation := members.get("truncation"), dict):
        members["truncation"] = {"direction": "Right"} | truncation
    return members


def _post_processing(file: TokenizerJson) -> Json:
    found: Json = automatic_ids_row(stated_automatic_ids(file) or AutomaticIds())
    found["template for pairs"] = stated_pair(file)
    processor = file.document.get("post_processor") or {}
    if not _only_surrounds_text(processor):
        found["post_processor"] = processor
    return found


def _only_surrounds_text(processor: Any) -> bool:
    """Whether the ids before and after a text, and the template for pairs, say all that the processor does."""
    steps = [step for step in processor.get("processors", [processor]) if step and step.get("type") != "ByteLevel"]
    if len(steps) != 1:
        return not steps
    if steps[0].get("type") in ("BertProcessing", "RobertaProcessing"):
        return True
    pieces = [(kind, piece) for item in steps[0].get("single", ()) for kind, piece in item.items()]
    if not all(isinstance(piece, dict) and not piece.get("type_id") for _, piece in pieces):
        return False
    return [piece.get("id") for kind, piece in pieces if kind == "Sequence"] == ["A"]
