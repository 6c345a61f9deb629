"""A tokenizer as a GGUF file would state it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from migrator.formats import model_configs, names
from migrator.formats.chat_templates import by_name, copies
from migrator.formats.gguf import keys
from migrator.formats.sentencepiece_model import (
    BYTE,
    CONTROL,
    NORMAL,
    UNKNOWN,
    USER_DEFINED,
    SentencePieceModel,
    is_piece_model,
)
from migrator.formats.vocabulary import Vocabulary
from migrator.model import Token, TokenSet
from migrator.readers.llama_cpp.tokenizer import AnyTokenizer, GgufTokenizer
from migrator.readers.post_processor import AutomaticIds

# llama.cpp's converter makes an added token of this look a control token, special or not.
_LOOKS_SPECIAL = re.compile(r"<pad>|<mask>|<2mass>|\[@BOS@\]|<\|.*\|>|<｜.*｜>|<unused.*>", re.DOTALL)
_BYTE = re.compile("<0x[0-9A-Fa-f]{2}>")


@dataclass
class Contents:
    """All by id. Without a `vocabulary`, `texts` has only the added tokens."""

    texts: dict[int, str] = field(default_factory=dict)
    added: Mapping[int, Token] = field(default_factory=dict)
    # The right type first, then others that converters give on purpose. A token that is not here is normal.
    types: dict[int, tuple[int, ...]] = field(default_factory=dict)
    vocabulary: Vocabulary | None = None
    scores: Mapping[str, float] = field(default_factory=dict)
    role_ids: dict[str, int] = field(default_factory=dict)
    stop_ids: list[int] = field(default_factory=list)
    # Whether any other token is known not to end generation.
    has_all_stops: bool = False
    # The ids that go before a text (`bos`) and after it (`eos`), where they are known.
    automatic: dict[str, tuple[int, ...]] = field(default_factory=dict)
    templates: dict[str, str] = field(default_factory=dict)


def contents_of(tokens: TokenSet, base: AnyTokenizer | None, automatic_ids: AutomaticIds | None) -> Contents:
    """`tokens` are the base's own, or a preset's over it."""
    contents = Contents(added=tokens.table)
    templates = by_name(tokens.settings.get("chat_template"))
    if base:
        stop_ids = model_configs.stop_ids(base.folder)
        contents.has_all_stops = isinstance(base, GgufTokenizer) or any(map(base.reading.text_of, stop_ids))
        if "chat_template" not in tokens.settings:
            templates = copies(base.folder).get(names.PROCESSOR_TEMPLATE, {})
    contents.templates = {keys.template_name(name): text for name, text in templates.items()}

    stated_types = _take_vocabulary(contents, base) if base and base.has_vocabulary else {}
    for token_id, token in tokens.table.items():
        contents.texts[token_id] = token.content
        is_unknown = token.content == tokens.roles.get("unk") or stated_types.get(token_id) == UNKNOWN
        contents.types[token_id] = _types_of(token, is_unknown, list(tokens.roles.values()) if is_unknown else [])

    roles = {keys.ROLE_ALIASES.get(role, role): text for role, text in tokens.roles.items()}
    if "cls" in roles:
        roles.setdefault("bos", roles["cls"])  # GGUF has no key for cls
    contents.role_ids = {r: tokens.ids[text] for r, text in roles.items() if r in keys.ROLE_KEYS and text in tokens.ids}
    stops = [*(roles[role] for role in ("eos", "eot", "eom") if role in roles), *tokens.stop]
    if "cls" in roles and "eos" not in roles:  # an encoder, in whose config.json a stop id means nothing
        stops, contents.has_all_stops = [], False
    contents.stop_ids = [tokens.ids[text] for text in dict.fromkeys(stops) if text in tokens.ids]

    if automatic_ids is not None:
        contents.automatic = {"bos": automatic_ids.before, "eos": automatic_ids.after}
    for role in ("bos", "eos"):
        if (is_added := tokens.settings.get(f"add_{role}_token")) is not None and role in contents.role_ids:
            contents.automatic.setdefault(role, (contents.role_ids[role],) if is_added else ())
    return contents


def _types_of(token: Token, is_unknown: bool, with_roles: list[str]) -> tuple[int, ...]:
    if not token.special:
        return (USER_DEFINED, CONTROL) if _LOOKS_SPECIAL.fullmatch(token.content) else (USER_DEFINED,)
    if not is_unknown:
        return (CONTROL,)
    return (UNKNOWN, CONTROL) if with_roles.count(token.content) <= 1 else (CONTROL, UNKNOWN)


def _take_vocabulary(contents: Contents, base: AnyTokenizer) -> dict[int, int]:
    """Fills in the ordinary tokens. Gives the types other than normal that the base's own vocabulary file states."""
    vocabulary = contents.vocabulary = base.reading.vocabulary
    contents.texts = {token_id: text for text, token_id in vocabulary.ids.items()}
    if isinstance(base, GgufTokenizer):
        own = base.reading.vocabulary
        stated = {token_id: own.types[token_id] for token_id in own.not_normal if token_id not in own.fillers}
        contents.scores = own.scores
    else:
        model = _piece_model(base)
        pieces = zip(model.pieces, model.types, strict=True) if model else ()
        stated = {vocabulary.ids[text]: kind for text, kind in pieces if kind != NORMAL and text in vocabulary.ids}
        contents.scores = dict(zip(model.pieces, model.scores, strict=True)) if model else vocabulary.scores
        if not model and (first := vocabulary.ids.get("<0x00>")) is not None:
            stated = {i: BYTE for i in range(first, first + 256) if _BYTE.fullmatch(contents.texts.get(i, ""))}
    for token_id, kind in stated.items():
        if token_id not in base.tokens.table:
            contents.types[token_id] = (BYTE,) if kind == BYTE else (kind, NORMAL)
    return stated


def _piece_model(base: AnyTokenizer) -> SentencePieceModel | None:
    """Converters take types and scores from it, even beside a tokenizer.json."""
    files = (base.folder[name] for name in names.SENTENCEPIECE_NAMES if name in base.folder)
    file = next((file for file in files if not file.is_pointer and is_piece_model(file)), None)
    return file.parsed(SentencePieceModel) if file else None
