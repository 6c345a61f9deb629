"""Stop parameters for an Ollama Modelfile"""

from migrator.preset.source import Source
from migrator.targets import Output, refusal
from migrator.templating.built_in import rendered
from migrator.wording import quoted

_ENDING_ROLES = ("eos", "eot", "eom")


def build(source: Source) -> Output:
    tokens = source.tokens
    stops = dict.fromkeys([*(tokens.roles[role] for role in _ENDING_ROLES if role in tokens.roles), *tokens.stop])
    if not stops:
        raise refusal(source, "ollama", "nothing ends generation", "Give an eos role or `stop`")
    for text in stops:
        # A Modelfile has no escapes, and its parser drops what it cannot print.
        if (
            '"""' in text
            or text.startswith('"')
            or text.endswith('"')
            or not text.replace("\n", "").replace("\t", "").isprintable()
        ):
            raise refusal(source, "ollama", f"a Modelfile cannot spell {quoted(text)}")
    spelt = [f'"""{text}"""' if '"' in text or "\n" in text else f'"{text}"' for text in stops]
    return Output({"Modelfile": rendered("Modelfile", stops=spelt)}, ["a Modelfile holds stop strings only, no ids"])
