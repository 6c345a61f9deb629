"""The types that transformers demands of `config.json`'s values, and the classes that processors ask for."""

import ast
import dataclasses
import types
import typing
from pathlib import Path

import transformers
from transformers.models.auto import configuration_auto

_CODES = {int: "i", float: "f", bool: "b", str: "s", list: "l", dict: "d", type(None): "n"}


def allowed(annotation):
    """Letters for the JSON types that pass, a list of the only values that do, or None where any may."""
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is typing.Literal:
        return list(arguments)
    if origin in (typing.Union, types.UnionType):
        parts = [allowed(argument) for argument in arguments]
        return "".join(sorted(set("".join(parts)))) if all(isinstance(part, str) for part in parts) else None
    return "" if (origin or annotation) is tuple else _CODES.get(origin or annotation)


def field_types(cls):
    if not hasattr(cls, "__validators__"):
        return {}
    shared = {field.name for field in dataclasses.fields(transformers.PreTrainedConfig)}
    found = {field.name: allowed(field.type) for field in dataclasses.fields(cls) if field.name not in shared}
    parts = {key: field_types(part) for key, part in cls.sub_configs.items() if part is not cls}
    by_kinds = {}
    for key, kinds in found.items():
        if isinstance(kinds, str) and kinds and key not in parts:
            by_kinds[kinds] = f"{by_kinds.get(kinds, '')} {key}".strip()
    choices = {key: kinds for key, kinds in found.items() if isinstance(kinds, list)}
    groups = {"types": by_kinds, "choices": choices, "parts": {key: part for key, part in parts.items() if part}}
    return {name: group for name, group in groups.items() if group}


def config_types():
    """By model type: the keys that take each set of `types`, those with fixed `choices`, and the same for `parts`."""
    if not dataclasses.is_dataclass(transformers.PretrainedConfig):
        return {}
    found = {}
    for model_type in sorted(configuration_auto.CONFIG_MAPPING_NAMES):
        try:
            found[model_type] = field_types(configuration_auto.CONFIG_MAPPING[model_type])
        except Exception:  # a config that needs a framework which is not installed
            found[model_type] = {}
    return found


def processors():
    """{processor: True} for those that ask for a tokenizer class by name."""
    found = {}
    for path in sorted(Path(transformers.__file__).parent.glob("models/*/processing_*.py")):
        for node in ast.parse(path.read_bytes()).body:
            for line in map(ast.unparse, node.body) if isinstance(node, ast.ClassDef) else ():
                if line.startswith("tokenizer_class = ") and "'AutoTokenizer'" not in line and "PreTrained" not in line:
                    found[node.name] = True
    return found
