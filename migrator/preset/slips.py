"""What is valid in a preset but almost surely not what its author meant. The preset is still read as it is written."""

import re
from collections.abc import Iterator

from migrator import resources
from migrator.model import STANDARD_ROLES
from migrator.preset.layers import Layer
from migrator.preset.ranges import has_misspelt_range
from migrator.preset.settings import TEMPLATE_ENDINGS
from migrator.preset.yaml_tree import Node
from migrator.wording import quoted

_KEYS_WITH_TOKENS = ("tokens", "roles", "rename")
# What YAML takes for one text when a comma or an indent has slipped: `<a>, <b>`, `<a> <b>`, `a,` and `a - b`.
_RUNS_ON = re.compile(r"<\S+>[\s,#]|\w+(,$|, | - )")
_IN_CURLY_QUOTES = re.compile("[\u2018\u201c\u201e].+[\u2019\u201c\u201d]")
_LONG_ROLE_NAMES = {"padding": "pad", "unknown": "unk", "separator": "sep"}
_MOST_TOLD = 10


def slips_in(layers: list[Layer]) -> list[str]:
    """Notes, each with its place. A preset that was not read from a file has none."""
    found: list[str] = []
    for layer in layers:
        if layer.root:
            found += [*_in_token_texts(layer.root), *_in_roles(layer), *_in_config(layer)]
    return found[:_MOST_TOLD]


def _texts_under(node: Node, key: str) -> Iterator[tuple[Node, str]]:
    """Each scalar, with the key that it stands under."""
    if isinstance(node.value, list):
        for item in node.value:
            yield from _texts_under(item, key)
    elif isinstance(node.value, dict):
        for name, (_, value) in node.value.items():
            yield from _texts_under(value, name)
    else:
        yield node, key


def _in_token_texts(root: Node) -> Iterator[str]:
    sections = [root.value[key][1] for key in _KEYS_WITH_TOKENS if key in root.value]
    for node, key in (found for section in sections for found in _texts_under(section, "")):
        if key != "init" and (slip := _slip_in_token(node, is_pattern=key not in ("literal", "repeat"))):
            yield f"{node.place}: {slip}"


def _slip_in_token(node: Node, is_pattern: bool) -> str | None:
    text, is_quoted = node.value, node.style in ("'", '"')
    if not is_quoted and _IN_CURLY_QUOTES.fullmatch(text):
        return f'the curly quotes are part of the token {quoted(text)}. To quote it, type plain ones: "'
    if not is_quoted and _RUNS_ON.match(text):
        return f"{quoted(text)} is one token. Check the commas and the indentation; if it is meant, put it in quotes"
    if is_pattern and has_misspelt_range(text):
        hint = "A range has brackets of its own, as in <|reserved_<0..9>|>; exact text goes under `literal`"
        return f"{quoted(text)} is one token, not a range. {hint}"
    return None


def _in_roles(layer: Layer) -> Iterator[str]:
    """`pad: eos_token` and `pad: None` are what one would write in Python."""
    roles = layer.preset.roles
    for role, text in roles.items():
        place = layer.place("roles", role)
        if (usual := _LONG_ROLE_NAMES.get(role)) and usual not in roles:
            yield f"{place}: {quoted(role)} is a role of the model's own, which no loader uses. Did you mean `{usual}`?"
        if not isinstance(text, str):
            continue
        other = text.removeprefix("tokenizer.").removesuffix("_token")
        names_another_role = other in STANDARD_ROLES and other != role and roles.get(other) != text
        slip = f"{place}: {quoted(text)} is taken as a token's text"
        if text == "None":
            yield f"{slip}. To take the role away, write `{role}_token: null` under `config`"
        elif names_another_role:
            yield f"{slip}. To share the {other} token, write that token's text"


def _in_config(layer: Layer) -> Iterator[str]:
    value = layer.preset.config.get("chat_template")
    if isinstance(value, str) and (value in resources.chat_templates() or value.endswith(TEMPLATE_ENDINGS)):
        cause = f"under `config`, {quoted(value)} is the template's whole text"
        yield f"{layer.place('config', 'chat_template')}: {cause}. Move `chat_template` to the top level"
