"""Mistral's special_tokens table, for tekken.json"""

from migrator.formats import jsontext, names
from migrator.preset.source import Source
from migrator.targets import Output, lost_flags, refusal, require_ids
from migrator.wording import quoted

_FIXED_ROLES = {"bos": "<s>", "eos": "</s>", "unk": "<unk>", "pad": "<pad>"}


def build(source: Source) -> Output:
    require_ids(source, "tekken")
    tokens = source.tokens
    for rank, text in enumerate(tokens.tokens):
        if tokens.ids[text] != rank:
            cause = f"special tokens come first there, so {quoted(text)} would have id {rank}, not {tokens.ids[text]}"
            raise refusal(source, "tekken", cause, "Number the tokens from 0, with no gap")
    table = [
        {"rank": rank, "token_str": token.content, "is_control": token.special} for rank, token in tokens.table.items()
    ]
    notes = lost_flags(source, "tekken") + [
        f"mistral-common takes {quoted(fixed)} as {role}, not {quoted(tokens.roles[role])}"
        for role, fixed in _FIXED_ROLES.items()
        if tokens.roles.get(role, fixed) != fixed
    ]
    # Ordinary ids start at `default_num_special_tokens`, so that number is the vocabulary's and is never written.
    stated = source.base.folder.json(names.TEKKEN).get("config") if source.base else None
    room = stated.get("default_num_special_tokens") if isinstance(stated, dict) else None
    if isinstance(room, int) and len(table) > room:
        cause = f"the base's {names.TEKKEN} has room for {room} special tokens, and more would shift every ordinary id"
        raise refusal(source, "tekken", cause, "Take a reserved slot with `id: free`")
    notes.append(
        f"this replaces all of `special_tokens` in {names.TEKKEN}, so ids from {len(table)} on become spare slots; "
        "leave its `default_num_special_tokens` alone, since ordinary ids start there"
    )
    return Output({"tekken_special_tokens.json": jsontext.dump({"special_tokens": table})}, notes)
