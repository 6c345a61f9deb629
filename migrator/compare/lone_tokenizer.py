"""Two `tokenizer.json` files as the `tokenizers` library reads them, with no config laid over them."""

from typing import Any

from migrator.compare.differences import Unequal, parting
from migrator.compare.readings import add_token_rows, automatic_ids_row
from migrator.compare.renamed import Renames
from migrator.compare.vocabularies import add_vocabulary_rows
from migrator.formats import names
from migrator.formats.folder import File
from migrator.formats.jsontext import Json
from migrator.formats.spelling import settled
from migrator.formats.tokenizer_json import TokenizerJson
from migrator.readers.loading import load_error
from migrator.readers.pipeline import STAGES, Pipeline
from migrator.readers.post_processor import AutomaticIds, stated_automatic_ids, stated_pair

_MEMBERS_WITH_ROWS = (*STAGES, "post_processor", "added_tokens", "role_to_token")
_NO_MODEL = {"type": "WordLevel", "vocab": {}, "unk_token": ""}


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
    if expected != stated:
        rows.add("pipeline", expected.described(), stated.described())
    if old.document.get("post_processor") != new.document.get("post_processor"):
        rows.add("automatic ids", _post_processing(old), _post_processing(new))
    rows.add("setting", _other_members(old), _other_members(new))
    rows.add("setting", *({"roles": file.document.get("role_to_token") or {}} for file in (old, new)))
    if not rows and old.document != new.document:
        _add_loading_row(rows, old, new)
    return rows


def _add_loading_row(rows: Unequal, old: TokenizerJson, new: TokenizerJson) -> None:
    """They differ only in spelling, but `tokenizers` demands some keys that decide nothing."""
    if old.document["model"] == new.document["model"]:  # so spare it the tables, which take up to a second
        old, new = (
            TokenizerJson(File(names.TOKENIZER, f.place, f.rewritten({"model": _NO_MODEL}))) for f in (old, new)
        )
    if (error := load_error(new)) and not load_error(old):
        rows.add("loading", {"loading": "works"}, {"loading": f"fails: {error.partition(' at line ')[0]}"})


def _add_order_row(rows: Unequal, old: list[str], new: list[str], file: TokenizerJson) -> None:
    """`tokenizers` numbers added tokens in the order of the file, whatever ids it states."""
    shared = set(old) & set(new)
    orders = [[text for text in dict.fromkeys(side) if text in shared] for side in (old, new)]
    if orders[0] != orders[1]:
        appended = ([text for text in order if file.vocabulary.id_of(text) is None] for order in orders)
        rows.add("id", *({None: texts} for texts in parting(*appended)))


def _other_members(file: TokenizerJson) -> Json:
    """Padding, truncation, and whatever a later format adds."""
    stated = {"version": "1.0"} | file.document
    members = {key: value for key, value in stated.items() if key not in _MEMBERS_WITH_ROWS and value is not None}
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
