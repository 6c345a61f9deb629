"""The five samples, written out from their token lists."""

from tests import folders as f


def _wrapped(names):
    return [f"<|{name}|>" for name in names]


def _numbered(name, first, last):
    return [name.format(number) for number in range(first, last + 1)]


def _sections(names, with_plain):
    return [word for name in names.split() for word in (f"begin_{name}", f"end_{name}", name)[: 2 + with_plain]]


_AGENT = ["system", "user", "assistant", "observation", "developer", *_numbered("reserved_{}", 150019, 150143)]
_CHATML = ["im_start", "im_end", "fim_prefix", "fim_middle", "fim_suffix", *_numbered("reserved_{}", 0, 255)]
_TURNS = ["START_OF_TURN", "END_OF_TURN", "USER", "CHATBOT", "SYSTEM", *_numbered("EXTRA_{}", 5, 127)]
_SMALL = _wrapped(["im_start", "im_end", "im_sep", *_numbered("special_{}", 0, 9)])
_INSTRUCT = [
    *("instruct", "begin_header", "end_header", "system", "user", "assistant"),
    *_sections("instruction context message response text user_info", True),
    *("eod", "bod", "sep"),
    *_sections("summary source target html latex json csv code link", False),
    *("endoftext", "padding", *_numbered("extra_{}", 0, 128)),
]

# {name: (file, contents, the most lines that its extracted preset may take)}
SAMPLES = {
    "agent-reserved": (
        f.MAP,
        {
            f.LIST: [f.map_object(text) for text in _wrapped(_AGENT)],
            "bos_token": f.map_object("<|begin_of_text|>"),
            "eos_token": f.map_object("<|end_of_text|>"),
        },
        25,
    ),
    "chatml-reserved": (
        f.MAP,
        {f.LIST: _wrapped(_CHATML), "bos_token": "<|bos|>", "eos_token": "<|eos|>", "pad_token": "<|pad|>"},
        25,
    ),
    "turn-tokens": (
        f.MAP,
        {
            f.LIST: [f"<|{name}_TOKEN|>" for name in _TURNS],
            "bos_token": f.map_object("<s>"),
            "eos_token": "<|END_OF_TURN_TOKEN|>",
            "unk_token": f.map_object("<unk>"),
        },
        25,
    ),
    "chatml-small": (
        f.CONFIG,
        {
            f.DECODER: f.decoder(0, *_wrapped(["endoftext", "pad", "unk", "bos", "eos"]), *_SMALL),
            f.LIST: _SMALL,
            f.EXTRA: {},
            "bos_token": "<|bos|>",
            "eos_token": "<|im_end|>",
            "pad_token": "<|pad|>",
            "unk_token": "<|unk|>",
            "clean_up_tokenization_spaces": False,
            "max_length": 2048,
            "model_input_names": ["input_ids", "attention_mask"],
            "model_max_length": 8192,
            "return_token_type_ids": False,
            "stride": 0,
            "tokenizer_class": f.GENERIC,
            "truncation_side": "right",
            "truncation_strategy": "longest_first",
        },
        45,
    ),
    "instruct-v5": (
        f.CONFIG,
        {
            f.EXTRA: ["<s>", "</s>", *_wrapped(_INSTRUCT), *(c * n for c in " \n\t" for n in (1, 2, 3, 4, 8, 16))],
            "bos_token": "<|endoftext|>",
            "eos_token": "<|im_end|>",
            "pad_token": "<|endoftext|>",
            "unk_token": "<unk>",
            "add_prefix_space": True,
            "backend": "tokenizers",
            "clean_up_tokenization_spaces": False,
            "is_local": False,
            "model_max_length": 1000000000000000019884624838656,
            "padding_side": "left",
            "spaces_between_special_tokens": False,
            "tokenizer_class": "LlamaTokenizer",
            "use_default_system_prompt": False,
        },
        90,
    ),
}
