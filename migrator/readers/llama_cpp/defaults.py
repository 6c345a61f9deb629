"""What llama.cpp assumes where a GGUF file says nothing, and the tokens that it knows by their text."""

from typing import NamedTuple


class Defaults(NamedTuple):
    role_ids: dict[str, int]
    adds_bos: bool = False
    adds_eos: bool = False


# By `tokenizer.ggml.model`.
_PLAMO = Defaults({"bos": 1, "eos": 2, "unk": 0, "pad": 3})
_BYTE_LEVEL = Defaults({"bos": 11, "eos": 11})
DEFAULTS = {
    "llama": Defaults({"bos": 1, "eos": 2, "unk": 0}, adds_bos=True),
    "bert": Defaults({"bos": 101, "unk": 100, "sep": 102, "pad": 0, "mask": 103}),
    "t5": Defaults({"eos": 1, "unk": 2, "pad": 0}, adds_eos=True),
    **dict.fromkeys(("gpt2", "hybriddna", "whitespace"), _BYTE_LEVEL),
    **dict.fromkeys(("plamo2", "plamo3"), _PLAMO),
}
WORD_PIECE = "bert"
BPE_MODELS = ("gpt2", "hybriddna", "whitespace", "gemma4")

# By `tokenizer.ggml.pre`, which only the BPE models go by.
ADDS_BOS_BY_DEFAULT = frozenset(
    {"llama3", "llama-v3", "llama-bpe", "falcon3", "falcon-h1", "midm-2.0", "jina-v5-nano", "lfm2"}
    | {"tekken", "tekken-num3", "pixtral", "chameleon", "nemotron-3.5-embed"}
)
ALWAYS_ADDS_BOS = ("gemma4", "granite-embed-multi-311m")
HAS_NO_DEFAULT_BOS = ("chatglm-bpe", "glm4", "glm5", "inkling2")
NEEDS_NO_MERGES = ("kimi-k2",)

# Only builds later than 9222 know these.
RECENT_STOP_NAMES = ("<|eot|>", "<|ifm|im_end|>", "[e~[")
# These end generation in any model, and are control tokens whatever their stated type.
STOP_NAMES = (
    *("<|eot_id|>", "<|eom_id|>", "<|im_end|>", "<|end|>", "<|endoftext|>", *RECENT_STOP_NAMES),
    *("<|end_of_text|>", "<|return|>", "<|call|>", "<|calls|>", "<|flush|>", "<end_of_turn>", "<end_of_utterance>"),
    *("</s>", "<eos>", "<turn|>", "<|tool_response>", "<EOT>", "_<EOT>", "[EOT]", "[EOS]"),
    "<｜end▁of▁sentence｜>",
)
# A role that has no key goes to a token with one of these names, which becomes a control token.
ROLE_NAMES = {
    "fim_prefix": (
        *("<|fim_prefix|>", "<fim-prefix>", "<fim_prefix>", "<｜fim▁begin｜>", "<PRE>", "▁<PRE>"),
        *("<|code_prefix|>", "<|prefix|>", "<|plamo:fim_prefix|>"),
    ),
    "fim_suffix": (
        *("<|fim_suffix|>", "<fim-suffix>", "<fim_suffix>", "<｜fim▁hole｜>", "<SUF>", "▁<SUF>"),
        *("<|code_suffix|>", "<|suffix|>", "<|plamo:fim_suffix|>"),
    ),
    "fim_middle": (
        *("<|fim_middle|>", "<fim-middle>", "<fim_middle>", "<｜fim▁end｜>", "<MID>", "▁<MID>"),
        *("<|code_middle|>", "<|middle|>", "<|plamo:fim_middle|>"),
    ),
    "fim_pad": ("<|fim_pad|>", "<fim-pad>", "<fim_pad>", "<PAD>", "[PAD]"),
    "fim_repo": ("<|fim_repo|>", "<|repo_name|>", "<fim-repo>", "<REPO>", "<reponame>"),
    "fim_separator": ("<|file_sep|>", "<|plamo:file_separator|>"),
}
STOP_ROLES = ("eos", "eot", "eom", "fim_pad", "fim_repo", "fim_separator")
# Always user-defined, so that they are printed.
PRINTED_NAMES = ("<|channel|>", "<|message|>", "<|start|>", "<|constrain|>")
# In a model whose name holds "phi-3", llama.cpp looks these up and fails without them.
PHI_3_NAMES = ("<unk>", "<s>", "</s>", "<|endoftext|>")
# Beside one of these, `</s>` is an ordinary token.
NO_STOP_AT_S_NAMES = ("<|tool_response>", "<|plamo:eos|>", '<rfl:parameter name="')

KNOWN_NAMES = frozenset().union(STOP_NAMES, *ROLE_NAMES.values(), PRINTED_NAMES, PHI_3_NAMES, NO_STOP_AT_S_NAMES)
