"""What a preset may hold. These definitions validate presets, and the JSON Schema is made from them."""

import re
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from migrator import limits

Id = Annotated[int, Meta(ge=0, le=limits.HIGHEST_ID)]
Count = Annotated[int, Meta(ge=1, le=limits.HIGHEST_ID)]
Text = Annotated[str, Meta(min_length=1)]
TEMPLATE_NAME = re.compile(r"\w[\w.-]*")


def _about(description: str) -> Meta:
    return Meta(description=description)


class Entry(Struct, forbid_unknown_fields=True, omit_defaults=True):
    """One or more tokens. It needs exactly one of `token`, `literal` and `repeat`."""

    token: Annotated[Text | list[Text] | None, _about("A pattern, or a list of patterns")] = None
    literal: Annotated[Text | list[Text] | None, _about("Exact text, or a list of texts: no ranges, no wrap")] = None
    repeat: Annotated[Text | None, _about("Text to repeat, once for each of `times`")] = None
    times: Annotated[Count | list[Count] | None, _about("How often `repeat` is repeated in each token")] = None
    id: Annotated[Id | Literal["free"] | None, _about("The first token's id, or `free` for reserved slots")] = None
    init: Annotated[Text | None, _about("With --weights, the row starts as the mean of these words' rows")] = None
    special: Annotated[bool | None, _about("Dropped by skip_special_tokens. Default true")] = None
    lstrip: Annotated[bool | None, _about("Takes the spaces on its left. Default false")] = None
    rstrip: Annotated[bool | None, _about("Takes the spaces on its right. Default false")] = None
    normalized: Annotated[bool | None, _about("Matched after normalising. Default false")] = None
    single_word: Annotated[bool | None, _about("Never matched inside a word. Default false")] = None
    listed: Annotated[bool | None, _about("In additional_special_tokens. Default: as `special`")] = None


class Preset(Struct, forbid_unknown_fields=True, omit_defaults=True):
    """A tokmig preset."""

    description: Annotated[str | None, _about("One line, shown by `tokmig list presets`")] = None
    extends: Annotated[Text | None, _about("A built-in preset's name, or a path")] = None
    base: Annotated[Text | None, _about("A tokenizer folder, relative to the preset, or hf://org/name")] = None
    split_pattern: Annotated[Text | None, _about("For a base of tiktoken ranks: the regex that cuts text up")] = None
    targets: Annotated[list[Text], _about("What `generate` writes when no target is given")] = []
    wrap: Annotated[Text | None, _about("Applied to bare names; `{}` stands for the name")] = None
    first_id: Annotated[Id | None, _about("Where numbering starts when there is no base")] = None
    fill: Annotated[Text | None, _about("The name for ids that would be left empty; `{id}` stands for the id")] = None
    pad_to_multiple_of: Annotated[Count | None, _about("Fills up to a round vocabulary size")] = None
    remove: Annotated[list[Text | Entry], _about("Added tokens to drop. No other id may move")] = []
    rename: Annotated[dict[Text, Text | Entry], _about("`old: new` pairs. The id stays")] = {}
    roles: Annotated[dict[Text, Text | Entry], _about("bos, eos, unk, sep, pad, cls, mask, or any other name")] = {}
    tokens: Annotated[list[Text | Entry], _about("Token entries, in id order")] = []
    list_order: Annotated[list[Text | Entry], _about("The order of additional_special_tokens")] = []
    stop: Annotated[list[Text | Entry], _about("Tokens that end generation besides eos")] = []
    as_objects: Annotated[list[Text], _about("Roles, and `list`, that the legacy map spells as objects")] = []
    chat_template: Annotated[
        Text | dict[Text, Text] | None,
        _about("A built-in name, a .jinja file or inline text; or several of these by name"),
    ] = None
    config: Annotated[dict[str, Any], _about("Other tokenizer_config.json keys, passed through")] = {}


def is_inline_template(text: str) -> bool:
    """Whether a `chat_template` is Jinja itself, and not a name or a path."""
    return "{{" in text or "{%" in text


def json_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(Preset)}
