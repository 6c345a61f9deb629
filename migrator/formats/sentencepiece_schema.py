"""The fields of a SentencePiece model that tokmig uses. protobuf keeps all others as they are.

The sentencepiece package ships a compiled schema, but that works with only the newest protobuf.
"""

from functools import cache
from typing import Any

# {message: {field: (number, type, default)}}. A type in brackets repeats.
_MESSAGES: dict[str, dict[str, tuple[int, str, str]]] = {
    "Piece": {"piece": (1, "string", ""), "score": (2, "float", ""), "type": (3, "int32", "1")},
    "Trainer": {
        "model_type": (3, "int32", "1"),
        "treat_whitespace_as_suffix": (24, "bool", ""),
        "control_symbols": (30, "[string]", ""),
        "user_defined_symbols": (31, "[string]", ""),
        "byte_fallback": (35, "bool", ""),
        "unk_id": (40, "int32", "0"),
        "bos_id": (41, "int32", "1"),
        "eos_id": (42, "int32", "2"),
        "pad_id": (43, "int32", "-1"),
        "unk_piece": (45, "string", "<unk>"),
        "bos_piece": (46, "string", "<s>"),
        "eos_piece": (47, "string", "</s>"),
        "pad_piece": (48, "string", "<pad>"),
    },
    "Normalizer": {
        "precompiled_charsmap": (2, "bytes", ""),
        "add_dummy_prefix": (3, "bool", "true"),
        "remove_extra_whitespaces": (4, "bool", "true"),
        "escape_whitespaces": (5, "bool", "true"),
    },
    "Model": {
        "pieces": (1, "[Piece]", ""),
        "trainer_spec": (2, "Trainer", ""),
        "normalizer_spec": (3, "Normalizer", ""),
    },
}
_MESSAGES["Outline"] = _MESSAGES["Model"] | {"pieces": (1, "[bytes]", "")}


@cache
def message_class(name: str) -> Any:
    from google.protobuf import message_factory

    return message_factory.GetMessageClass(_pool().FindMessageTypeByName(name))


@cache
def _pool() -> Any:
    from google.protobuf import descriptor_pb2, descriptor_pool

    schema = descriptor_pb2.FileDescriptorProto(name="tokmig_sentencepiece.proto")
    for message_name, fields in _MESSAGES.items():
        message = schema.message_type.add(name=message_name)
        for name, (number, spelt, default) in fields.items():
            field, kind = message.field.add(name=name, number=number), spelt.strip("[]")
            field.label = field.LABEL_OPTIONAL if kind == spelt else field.LABEL_REPEATED
            if kind in _MESSAGES:
                field.type, field.type_name = field.TYPE_MESSAGE, f".{kind}"
            else:
                field.type = getattr(field, f"TYPE_{kind.upper()}")
            if default:
                field.default_value = default
    pool = descriptor_pool.DescriptorPool()
    pool.Add(schema)
    return pool
