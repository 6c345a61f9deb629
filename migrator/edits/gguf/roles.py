"""The keys for roles, stop tokens and automatic bos and eos."""

from collections.abc import Collection

from migrator.compare.gguf_contents import Contents
from migrator.formats.gguf import keys
from migrator.formats.gguf.header import KeyChanges
from migrator.formats.gguf.values import Type, Value
from migrator.readers.llama_cpp import defaults
from migrator.readers.llama_cpp.reader import GgufReading

_TURN_ENDS = ("eot", "eom")


def role_ids(contents: Contents, gguf: GgufReading, dropped: Collection[str]) -> dict[str, int]:
    """The source's roles, the file's own others, and a key for each stop token that needs one, while keys last.

    `gguf` already has the source's tokens.
    """
    texts = gguf.vocabulary.texts
    roles = {
        role: token_id
        for role, token_id in gguf.stated_role_ids.items()
        # Without a key for bos or eos, llama.cpp would take some ordinary token.
        if (role not in dropped or role in ("bos", "eos")) and 0 <= token_id < len(texts)
    }
    for role in _TURN_ENDS:
        if contents.has_all_stops and roles.get(role) not in {*contents.stop_ids, *gguf.stops_by_name}:
            roles.pop(role, None)
    if contents.has_all_stops and contents.stop_ids and gguf.role_id("eos") not in contents.stop_ids:
        roles["eos"] = contents.stop_ids[0]  # for a source that has stop tokens and no eos
    roles |= contents.role_ids

    sure = {token_id for token_id in gguf.stops_by_name if texts[token_id] not in defaults.RECENT_STOP_NAMES}
    free = [role for role in _TURN_ENDS if role not in roles]
    free += [role for role in _TURN_ENDS if roles.get(role) in sure and role not in contents.role_ids]
    # These keys end generation too, and do nothing else unless the model has tokens for them.
    free += [
        role
        for role in ("fim_pad", "fim_repo", "fim_separator")
        if role not in roles and gguf.vocabulary.known_ids.keys().isdisjoint(defaults.ROLE_NAMES[role])
    ]
    stopping = sure | {roles.get(role) for role in defaults.STOP_ROLES}
    roles |= zip(free, (token_id for token_id in contents.stop_ids if token_id not in stopping), strict=False)
    return roles


def role_changes(roles: dict[str, int], contents: Contents, gguf: GgufReading) -> KeyChanges:
    header = gguf.header
    changes: KeyChanges = {
        key: Value.of(Type.UINT32, roles[role]) if role in roles else None
        for role, key in keys.role_keys(header).items()
    }
    if keys.STOP_IDS in header.values and contents.stop_ids:
        kept = [] if contents.has_all_stops else header.get_list(keys.STOP_IDS, int) or []
        changes[keys.STOP_IDS] = Value.array_of(Type.INT32, list(dict.fromkeys([*contents.stop_ids, *kept])))
    return changes


def can_state(role: str, wanted: tuple[int, ...], gguf: GgufReading) -> bool:
    """Whether llama.cpp can be made to put these ids before a text (`bos`) or after it (`eos`)."""
    if gguf.model == defaults.WORD_PIECE or (role == "bos" and gguf.pre_tokenizer in defaults.ALWAYS_ADDS_BOS):
        return wanted == _added_for(role, gguf)
    return wanted in ((), (gguf.role_id(role),))


def flag_changes(contents: Contents, gguf: GgufReading) -> KeyChanges:
    """`gguf` already has the source's roles."""
    return {
        keys.ADD_BOS if role == "bos" else keys.ADD_EOS: Value.of(Type.BOOL, bool(wanted))
        for role, wanted in contents.automatic.items()
        if wanted != _added_for(role, gguf)
    }


def _added_for(role: str, gguf: GgufReading) -> tuple[int, ...]:
    return gguf.automatic_ids.before if role == "bos" else gguf.automatic_ids.after
