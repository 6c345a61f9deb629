"""The post-processor that a tokenizer ends up with, which puts its automatic bos and eos around every text."""

from collections.abc import Mapping

from migrator.formats.jsontext import Json
from migrator.formats.tokenizer_json import TokenizerJson
from migrator.readers.failures import Cause, LoadFailure
from migrator.readers.post_processor import OTHER, Piece, template_processor
from migrator.readers.transformers import classes
from migrator.readers.transformers.blueprints import Blueprint
from migrator.readers.transformers.classes import TokenizerClass
from migrator.readers.transformers.families import family_of
from migrator.readers.transformers.families.family import Call, Table
from migrator.readers.transformers.pieces import PieceVocabulary
from migrator.readers.transformers.versions import NEWEST

_UNKNOWN = template_processor([("?", OTHER, 0), ("A", None, 0), ("?", OTHER, 0)], [])


def post_processor_of(
    call: Call, file: TokenizerJson | None, own: Blueprint | None, roles: Mapping[str, str], table: Table
) -> Json | None:
    """`file` is given where the tokenizer is built from tokenizer.json."""
    cls, family = call.cls, family_of(call.cls)
    in_rust_5 = call.loader.generation == 5 and cls.rust
    has_flags = "add_bos_token" in cls.defaults
    stated = file.document.get("post_processor") if file else None
    builder = _Builder(call, roles, table)
    if (cls.follows_add_flags and "cls_token" not in cls.defaults) or (in_rust_5 and has_flags):
        return builder.by_flags()
    if cls.rust and ((own and own.replaces_post_processor) or family.replaces_post_processor(call)):
        return builder.filled(own.post_processor) if own else _UNKNOWN
    if in_rust_5 and ("add_bos_token" in call.values or "add_eos_token" in call.values):
        return builder.by_flags()
    is_converted = call.loader.follows_piece_model and isinstance(table.vocabulary, PieceVocabulary)
    if stated is not None or ((file or (is_converted and cls.rust)) and not (in_rust_5 and cls.rebuilds)):
        return stated
    if not cls.rust and ((has_flags and "cls_token" not in cls.defaults) or cls.name == "PreTrainedTokenizer"):
        return builder.by_flags()
    if own:
        return builder.filled(own.post_processor)
    return None if cls.rust else _UNKNOWN


class _Builder:
    def __init__(self, call: Call, roles: Mapping[str, str], table: Table) -> None:
        self._call, self._roles, self._table = call, roles, table

    def _id_of(self, text: str) -> int:
        found = self._table.ids[text] if text in self._table.ids else self._table.vocabulary.id_of(text)
        if found is None and self._call.cls.rust and text:  # as `convert_tokens_to_ids` answers
            found = self._table.ids.get(self._roles.get("unk", ""))
        return OTHER if found is None else found

    def by_flags(self) -> Json:
        before, after = self._flagged("bos"), self._flagged("eos")

        def around(name: str, type_id: int) -> list[Piece]:
            sides = [[(text, self._id_of(text), type_id) for text in side] for side in (before, after)]
            return [*sides[0], (name, None, type_id), *sides[1]]

        return template_processor(around("A", 0), around("A", 0) + around("B", 1))

    def _flagged(self, role: str) -> list[str]:
        cls, loader, key = self._call.cls, self._call.loader, f"add_{role}_token"
        takes_it = (cls.rust and loader.generation == 5) or key in cls.defaults or cls.name == "PreTrainedTokenizer"
        if not (takes_it and self._call.get(key)):
            return []
        insists = (
            cls.follows_add_flags if loader.generation == 4 else loader.insists_on_bos and cls.rust and role == "bos"
        )
        if role not in self._roles and insists:
            raise LoadFailure(Cause.BAD_SETTING, f"`{key}` is on, but there is no {role} token", key=key)
        return [self._roles[role]] if role in self._roles else []

    def _tokens(self, mark: str | None) -> list[tuple[str, int]]:
        """The tokens that stand where a blueprint has this role's mark or this text."""
        if mark and mark.startswith("{"):
            text = self._roles.get(mark.strip("{}"), "")
            return [(text, self._id_of(text))]
        found = family_of(self._call.cls).automatic_texts(self._call, mark or "", self._id_of)
        by_id = self._table.tokens
        return [
            (one, self._id_of(one)) if isinstance(one, str) else (by_id[one].content if one in by_id else "?", one)
            for one in found
        ]

    def filled(self, blueprint: Json | None) -> Json | None:
        if blueprint is None or blueprint["type"] == "ByteLevel":
            return blueprint
        if "cls" in blueprint:
            return blueprint | {key: list(self._tokens(blueprint[key])[0]) for key in ("cls", "sep")}

        def pieces(form: str) -> list[Piece]:
            found: list[Piece] = []
            for piece in blueprint.get(form, ()):
                ((kind, item),) = piece.items()
                tokens = [(item["id"], None)] if kind == "Sequence" else self._tokens(item["id"])
                found += [(text, token_id, item["type_id"]) for text, token_id in tokens]
            return found

        return template_processor(pieces("single"), pieces("pair"))


def usual_sides(cls: TokenizerClass) -> tuple[list[str], list[str]] | None:
    """The roles that the class puts before and after a text, where that does not depend on its settings."""
    family = classes.named(cls.name, NEWEST)
    in_pair = "cls_token" in cls.defaults and "sep_token" in cls.defaults
    if in_pair and cls.name != "XLNetTokenizer":
        return ["cls"], ["sep"]
    return family.automatic_roles if family and "add_bos_token" not in family.defaults else None
