"""Cases for the rules about chat templates."""

from tests import folders as f
from tests.oracle.consumers import in_transformers, with_torch
from tests.rules.cases import GENERATE, Case, chat, model

_CHAT = """
import json, sys, transformers as t
tokenizer = t.AutoTokenizer.from_pretrained(sys.argv[1])
print(json.dumps(tokenizer.encode(tokenizer.apply_chat_template([{"role": "user", "content": "a"}], tokenize=False))))
"""
BOS_FIRST = f.template_processor(["<|s|>"], [], {"<|s|>": 260})

CASES = [
    Case(
        "stop-token-mismatch",
        chat(files=model(eos_token_id=259)),
        chat(files=model(eos_token_id=[259, 261])),
        "end of turn `<|e|>` (261)",
        lambda _, folder: with_torch(GENERATE, folder, "<|e|>") == 5,
        fixed=True,
    ),
    Case(
        "stop-token-mismatch",
        f.gpt2(files={"config.json": {"eos_token_id": 2}}),
        f.gpt2(files={"config.json": {"eos_token_id": 2, "architectures": ["CLIPModel"]}}),
        "the eos token",
        fixed=True,
    ),
    Case(
        "template-location",
        f.generic(files={"chat_template.jinja": "a"}),
        f.generic({"chat_template": "a"}, files={"chat_template.jinja": "a\n"}),
        "only in chat_template.jinja",
        lambda real, folder: real["4.44"].observe(folder)["settings"]["chat_template"] is None,
        fixed=True,
    ),
    Case(
        "template-token-unknown",
        chat(tokens=["<|s|>"]),
        chat(),
        "`<|e|>`",
        lambda real, folder: len(real.encode("4.57", folder, "<|e|>")) > 1,
    ),
    Case(
        "double-bos",
        chat({"bos_token": "<|s|>"}, post_processor=BOS_FIRST),
        chat({"bos_token": "<|s|>"}),
        "starts with `<|s|>`",
        lambda _, folder: in_transformers(_CHAT, folder)[:2] == [260, 260],
    ),
    Case(
        "token-flags",
        chat(tokens=["<|s|>", f.entry("<|e|>", rstrip=True)]),
        chat(tokens=["<|s|>", f.entry("<|e|>", lstrip=True, normalized=True)]),
        "`rstrip`",
        lambda real, folder: real.encode("4.57", folder, "<|e|>\n") == [261],
    ),
    Case(
        "token-flags",
        chat(tokens=["<|s|>", f.entry("<|e|>", normalized=True)], normalizer={"type": "Prepend", "prepend": "_"}),
        chat(normalizer={"type": "Prepend", "prepend": "_"}),
        "`normalized`",
        lambda real, folder: 261 not in real.encode("4.57", folder, "a<|e|>"),
    ),
    Case(
        "tool-marker-special",
        chat({f.LIST: ["<tool_call>"]}, tokens=["<tool_call>"]),
        chat(tokens=[f.entry("<tool_call>", special=False)]),
        "`<tool_call>`",
        lambda real, folder: real["4.57"].observe(folder, ["<tool_call>"])["decoding"]["<tool_call>"][1] == "",
        fixed=True,
    ),
    Case(
        "special-list-replaced",
        chat({f.LIST: ["<|e|>"]}),
        chat({f.LIST: ["<|s|>"], "eos_token": "<|e|>"}),
        "`<|s|>`",
        lambda real, folder: "<|s|>" not in real["4.57"].observe(folder)["special"],
        fixed=True,
    ),
]
