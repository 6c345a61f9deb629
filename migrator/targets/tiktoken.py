"""A Python module with the special-token table for tiktoken.Encoding"""

from itertools import pairwise

from migrator.preset.source import Source
from migrator.targets import Output, lost_flags, refusal, require_ids
from migrator.templating.built_in import rendered
from migrator.wording import quoted


def build(source: Source) -> Output:
    require_ids(source, "tiktoken")
    tokens = source.tokens
    for shorter, longer in pairwise(sorted(tokens.tokens)):
        if longer.startswith(shorter):
            cause = f"{quoted(longer)} starts with {quoted(shorter)}, and tiktoken may match the shorter one"
            raise refusal(source, "tiktoken", cause)
    ids = {text: tokens.ids[text] for text in tokens.tokens}
    notes = lost_flags(source, "tiktoken")
    if not all(token.special for token in tokens.tokens.values()):
        notes.append("tiktoken has one kind of whole token, so those that are not special are in the table too")
    return Output({"special_tokens.py": rendered("tiktoken.py", ids=ids, roles=tokens.roles)}, notes)
