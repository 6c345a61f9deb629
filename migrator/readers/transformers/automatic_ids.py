"""The post-processor that a tokenizer ends up with, which puts its automatic bos and eos around every text."""

from collections.abc import Iterator, Mapping
from functools import cache, lru_cache

from migrator.formats.tokenizer_json import TokenizerJson
from migrator.readers.failures import Cause, LoadFailure
from migrator.readers.post_processor import OTHER, Piece, PostProcessor, template_processor
from migrator.readers.transformers import classes
from migrator.readers.transformers.blueprints import Blueprint
from migrator.readers.transformers.classes import TokenizerClass
from migrator.readers.transformers.families import family_of
from migrator.readers.transformers.families.family import Call, Table
from migrator.readers.transformers.pieces import PieceVocabulary
from migrator.readers.transformers.twin import PythonTwin
from migrator.readers.transformers.versions import NEWEST, Loader

_NONE = PostProcessor.of(None)
_UNKNOWN = PostProcessor.of(template_processor([("?", OTHER, 0), ("A", None, 0), ("?", OTHER, 0)], []))


def post_processor_of(
    call: Call,
    file: TokenizerJson | None,
    own: Blueprint | None,
    roles: Mapping[str, str],
    table: Table,
    twin: PythonTwin | None,
) -> PostProcessor:
    """`file` is given where the tokenizer is built from tokenizer.json."""
    cls, family = call.cls, family_of(call.cls)
    in_rust_5 = call.loader.generation == 5 and cls.rust
    has_flags = "add_bos_token" in cls.defaults
    stated = file.document.get("post_processor") if file else None
    builder = _Builder(call, roles, table)
    if (cls.follows_add_flags and "cls_token" not in cls.defaults) or (in_rust_5 and has_flags):
        return builder.by_flags()
    sets_flags = in_rust_5 and ("add_bos_token" in call.values or "add_eos_token" in call.values)
    if sets_flags and family.applies_add_flags_last:
        return builder.by_flags()
    if cls.rust and ((own and own.replaces_post_processor) or family.replaces_post_processor(call)):
        return builder.filled(own) if own else _UNKNOWN
    if sets_flags:
        return builder.by_flags()
    is_converted = call.loader.follows_piece_model and isinstance(table.vocabulary, PieceVocabulary)
    if stated is not None or ((file or (is_converted and cls.rust)) and not (in_rust_5 and cls.rebuilds)):
        return PostProcessor.stated_in(file) if file else _NONE
    if not cls.rust and ((has_flags and "cls_token" not in cls.defaults) or cls.name == "PreTrainedTokenizer"):
        return builder.by_flags()
    if own:
        return _Builder(call, roles, table, twin).filled(own)
    return _NONE if cls.rust else _UNKNOWN


class _Builder:
    def __init__(self, call: Call, roles: Mapping[str, str], table: Table, twin: PythonTwin | None = None) -> None:
        self._call, self._roles, self._table, self._twin = call, roles, table, twin

    def _id_of(self, text: str) -> int:
        if self._twin and (found := self._twin.id_of(text, self._table.vocabulary)) is not None:
            return found
        found = self._table.ids[text] if text in self._table.ids else self._table.vocabulary.id_of(text)
        if found is None and self._call.cls.rust and text:  # as `convert_tokens_to_ids` answers
            found = self._table.ids.get(self._roles.get("unk", ""))
        return OTHER if found is None else found

    def by_flags(self) -> PostProcessor:
        return _around(*(tuple((text, self._id_of(text)) for text in self._flagged(role)) for role in ("bos", "eos")))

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
            tokens = [(text, self._id_of(text))]
            if mark == "{eos}" and (last := family_of(self._call.cls).after_eos(self._call)):
                last_id = self._table.vocabulary.id_of(last)
                tokens.append((last, OTHER if last_id is None else last_id))
            return tokens
        found = family_of(self._call.cls).automatic_texts(self._call, mark or "", self._id_of)
        by_id = self._table.tokens
        return [
            (one, self._id_of(one)) if isinstance(one, str) else (by_id[one].content if one in by_id else "?", one)
            for one in found
        ]

    def filled(self, own: Blueprint) -> PostProcessor:
        tokens = tuple(tuple(self._tokens(mark)) for mark in _marks(own.post_processor, self._call.loader))
        return _filled(own.post_processor, self._call.loader, tokens)


@cache
def _marks(stage: int, loader: Loader) -> tuple[str, ...]:
    blueprint = classes.measured("stages", str(stage), loader) or {}
    pieces = (*blueprint.get("single", ()), *blueprint.get("pair", ()))
    named = [piece["SpecialToken"]["id"] for piece in pieces if "SpecialToken" in piece]
    return tuple(dict.fromkeys([*named, *(blueprint[key] for key in ("cls", "sep") if key in blueprint)]))


@lru_cache(256)
def _filled(stage: int, loader: Loader, tokens: tuple[tuple[tuple[str, int], ...], ...]) -> PostProcessor:
    """A blueprint's post-processor with these tokens in place of each of its marks."""
    blueprint, by_mark = (
        classes.measured("stages", str(stage), loader),
        dict(zip(_marks(stage, loader), tokens, strict=True)),
    )
    if blueprint is None or blueprint["type"] == "ByteLevel":
        return PostProcessor.of(blueprint)
    if "cls" in blueprint:
        return PostProcessor.of(blueprint | {key: list(by_mark[blueprint[key]][0]) for key in ("cls", "sep")})

    def pieces(form: str) -> Iterator[Piece]:
        for piece in blueprint.get(form, ()):
            ((kind, item),) = piece.items()
            for text, token_id in [(item["id"], None)] if kind == "Sequence" else by_mark[item["id"]]:
                yield text, token_id, item["type_id"]

    return PostProcessor.of(template_processor(list(pieces("single")), list(pieces("pair"))))


@lru_cache(256)
def _around(before: tuple[tuple[str, int], ...], after: tuple[tuple[str, int], ...]) -> PostProcessor:
    def around(name: str, type_id: int) -> list[Piece]:
        return [
            *((*token, type_id) for token in before),
            (name, None, type_id),
            *((*token, type_id) for token in after),
        ]

    return PostProcessor.of(template_processor(around("A", 0), around("A", 0) + around("B", 1)))


def usual_sides(cls: TokenizerClass) -> tuple[list[str], list[str]] | None:
    """The roles that the class puts before and after a text, where that does not depend on its settings."""
    family = classes.named(cls.name, NEWEST)
    in_pair = "cls_token" in cls.defaults and "sep_token" in cls.defaults
    if in_pair and cls.name != "XLNetTokenizer":
        return ["cls"], ["sep"]
    return family.automatic_roles if family and "add_bos_token" not in family.defaults else None
