"""The tokenizer.ggml.* ids and token types, and the gguf-new-metadata arguments that apply them"""

from migrator.formats import jsontext
from migrator.formats.sentencepiece_model import CONTROL, UNKNOWN, USER_DEFINED
from migrator.preset.source import Source
from migrator.targets import Output, lost_flags, require_ids
from migrator.templating.built_in import rendered
from migrator.wording import some

_NAMES = {
    **{role: role for role in ("bos", "eos", "eot", "eom", "mask", "fim_pad")},
    "unk": "unknown",
    "sep": "seperator",  # sic
    "pad": "padding",
    "fim_prefix": "fim_pre",
    "fim_suffix": "fim_suf",
    "fim_middle": "fim_mid",
    "fim_repo": "fim_rep",
    "fim_separator": "fim_sep",
}
_NAMES |= {name: name for name in _NAMES.values() if name.startswith("fim_")}


def build(source: Source) -> Output:
    require_ids(source, "gguf")
    tokens, notes = source.tokens, lost_flags(source, "GGUF")
    roles = {_NAMES[role]: text for role, text in tokens.roles.items() if role in _NAMES}
    # llama.cpp stops at eos, eot and eom.
    stops = [text for text in tokens.stop if text not in map(roles.get, ("eos", "eot", "eom"))]
    free = [name for name in ("eot", "eom") if name not in roles]
    roles |= zip(free, stops, strict=False)
    if lost := [role for role in tokens.roles if role not in _NAMES] + ["the later stop tokens"] * (
        len(stops) > len(free)
    ):
        notes.append(f"GGUF has no key for {some(lost)}")
    arguments: list[str] = []
    for name, text in roles.items():
        # By text where an argument can hold it, so that a GGUF with other ids is not silently mislabelled.
        by_text = text.isprintable() and not text.startswith("-")
        arguments += (
            ["--special-token", name, text] if by_text else ["--special-token-by-id", name, str(tokens.ids[text])]
        )

    def kind(text: str) -> int:
        is_unknown = text == tokens.roles.get("unk") and list(tokens.roles.values()).count(text) == 1
        return UNKNOWN if is_unknown else CONTROL if tokens.tokens[text].special else USER_DEFINED

    document = {
        "metadata": {f"tokenizer.ggml.{name}_token_id": tokens.ids[text] for name, text in roles.items()},
        "tokens": [{"id": tokens.ids[text], "text": text, "type": kind(text)} for text in tokens.tokens],
        "arguments": arguments,
    }
    script = rendered("gguf.sh", options=[arguments[at : at + 3] for at in range(0, len(arguments), 3)])
    return Output({"gguf_metadata.json": jsontext.dump(document), "gguf_new_metadata.sh": script}, notes)
