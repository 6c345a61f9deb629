"""SentencePiece trainer arguments that produce these ids"""

from itertools import count

from migrator.formats import jsontext
from migrator.formats.jsontext import Json
from migrator.preset.source import Source
from migrator.targets import Output, lost_flags, refusal, require_ids
from migrator.wording import quoted, some, some_tokens

_ROLES = ("unk", "eos", "bos", "pad")


def build(source: Source) -> Output:
    require_ids(source, "sentencepiece")
    tokens, notes = source.tokens, lost_flags(source, "SentencePiece")
    if unfit := [text for text in tokens.tokens if "\0" in text]:
        raise refusal(source, "sentencepiece", f"a piece cannot hold a null character, as {some_tokens(unfit)} does")
    arguments: Json = {}
    placed: dict[str, int] = {}
    for role in _ROLES:
        text = tokens.roles.get(role)
        if text is None or text in placed:  # two roles cannot share a piece
            arguments[f"{role}_id"] = -1
        else:
            arguments[f"{role}_id"], arguments[f"{role}_piece"] = placed.setdefault(text, tokens.ids[text]), text
    if lost := [role for role in tokens.roles if arguments.get(f"{role}_id", -1) < 0]:
        notes.append(f"SentencePiece cannot carry these roles: {some(lost)}")

    # The trainer gives the lowest free ids to the control symbols, then to the user-defined ones.
    symbols = [text for text in tokens.tokens if text not in placed]
    free = (token_id for token_id in count() if token_id not in placed.values())
    for text, token_id in zip(symbols, free, strict=False):
        if tokens.ids[text] != token_id:
            cause = f"the trainer would give {quoted(text)} id {token_id}, not {tokens.ids[text]}"
            raise refusal(source, "sentencepiece", cause, "Number the tokens from 0, with no gap")
    if "unk" not in tokens.roles:
        name = next(text for number in count() if (text := f"<unk{number or ''}>") not in tokens.tokens)
        arguments |= {"unk_id": next(i for i in count() if i not in tokens.table), "unk_piece": name}
        notes.append(f"SentencePiece needs an unk token, so {quoted(name)} is added as {arguments['unk_id']}")
    # A role that is off still claims its usual spelling, unless it is given another.
    for role in _ROLES:
        if f"{role}_piece" not in arguments:
            arguments[f"{role}_piece"] = next(t for n in count() if (t := f"<no_{role}{n or ''}>") not in tokens.tokens)

    controls = next((i for i, text in enumerate(symbols) if not tokens.tokens[text].special), len(symbols))
    if late := [text for text in symbols[controls:] if tokens.tokens[text].special]:
        notes.append(f"{some_tokens(late)} are user-defined, not control, to keep their ids after an ordinary token")
    arguments |= {"control_symbols": symbols[:controls], "user_defined_symbols": symbols[controls:]}
    return Output({"sentencepiece_args.json": jsontext.dump({k: v for k, v in arguments.items() if v != []})}, notes)
