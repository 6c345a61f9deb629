"""Tells what a mended GGUF file has that the old one had not, and what it cannot have."""

from collections.abc import Iterator

from migrator.compare.gguf_contents import Contents
from migrator.edits.gguf.roles import can_state
from migrator.formats.gguf import keys
from migrator.readers.llama_cpp.reader import GgufReading
from migrator.wording import counted, quoted, some, some_tokens


def on_changes(old: GgufReading, new: GgufReading) -> Iterator[str]:
    yield from _on_tokens(old, new)
    texts = new.vocabulary.texts
    moved = [role for role in keys.ROLE_KEYS if old.stated_role_ids.get(role) != new.stated_role_ids.get(role)]
    if moved:
        yield some((f"{role} is now {quoted(new.roles[role]) if role in new.roles else 'unset'}" for role in moved), 8)
    if gained := [texts[i] for i in new.stop_ids if i not in old.stop_ids]:
        yield f"llama.cpp now stops at {some_tokens(gained)}"
    if lost := [old.vocabulary.texts[i] for i in old.stop_ids if i not in new.stop_ids]:
        yield f"llama.cpp no longer stops at {some_tokens(lost)}"
    for role, was, now in zip(("bos", "eos"), old.automatic_ids, new.automatic_ids, strict=True):
        if bool(was) != bool(now):
            yield f"{role} is {'now' if now else 'no longer'} added to each text"
    before, after = keys.templates_in(old.header), keys.templates_in(new.header)
    if changed := [name for name in after if before.get(name) != after[name]]:
        yield "new chat template" + ("" if changed == ["default"] else f": {some_tokens(changed)}")
    if gone := [name for name in before if name not in after]:
        yield f"dropped the chat template {some_tokens(gone)}, which the source does not have"


def _on_tokens(old: GgufReading, new: GgufReading) -> Iterator[str]:
    before, after = old.vocabulary, new.vocabulary
    pairs = enumerate(zip(before.texts, after.texts, before.types, after.types, strict=False))
    changed = [i for i, (was, now, was_type, now_type) in pairs if was != now or was_type != now_type]
    changed += range(*sorted((len(before.texts), len(after.texts))))
    had, has = ({i for i in changed if i < len(side.texts) and i not in side.fillers} for side in (before, after))
    kept = sorted(had & has)
    if renamed := [i for i in kept if before.texts[i] != after.texts[i]]:
        yield f"renamed {some(f'{quoted(before.texts[i])} to {quoted(after.texts[i])}' for i in renamed)}"
    if retyped := [i for i in kept if before.types[i] != after.types[i]]:
        yield some(f"{quoted(after.texts[i])} is now of type {keys.type_name(after.types[i])}" for i in retyped)
    if added := sorted(has - had):
        yield f"given unused rows, which may be untrained: {some_tokens(after.texts[i] for i in added)}"
    if dropped := sorted(had - has):
        yield f"dropped {some_tokens(before.texts[i] for i in dropped)}, which the source does not have"
    if len(after.texts) != len(before.texts):
        yield f"the list now has {counted(len(after.texts), 'token')}, not {len(before.texts):,}"


def on_what_is_left_out(contents: Contents, new: GgufReading) -> Iterator[str]:
    if endless := [contents.texts[i] for i in contents.stop_ids if i not in new.stop_ids]:
        yield f"no key can make llama.cpp stop at {some_tokens(endless)}; give it to the server as a stop string"
    for_infill = (role for role in new.stated_role_ids if role.startswith("fim_") and role not in contents.role_ids)
    if borrowed := [role for role in for_infill if new.role_id(role) in contents.stop_ids]:
        yield f"the keys for eos, eot and eom are taken, so further stop tokens are stated as {some(borrowed)}"
    for role, ids in contents.automatic.items():
        if not can_state(role, ids, new):
            side = "before" if role == "bos" else "after"
            yield f"GGUF cannot state the ids that the source puts {side} a text, {list(ids)}"
    if not contents.templates and keys.templates_in(new.header):
        yield "the source has no chat template, so the file keeps its own"
