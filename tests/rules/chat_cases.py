"""Cases for the rules about chat templates."""

from tests import folders as f
from tests.oracle.consumers import in_transformers, with_torch
from tests.rules.cases import GENERATE, TEMPLATE, Case, chat, model

_CHAT = """
import json, sys, transformers as t
tokenizer = t.AutoTokenizer.from_pretrained(sys.argv[1])
print(json.dumps(tokenizer.encode(tokenizer.apply_chat_template([{"role": "user", "content": "a"}], tokenize=False))))
"""
BOS_FIRST = f.template_processor(["<|s|>"], [], {"<|s|>": 260})
_APPLY = """
import json, sys, transformers as t
tokenizer = t.AutoTokenizer.from_pretrained(sys.argv[1])
talk = [{"role": "user", "content": "a"}, {"role": "assistant", "content": "b"}]
try:
    made = tokenizer.apply_chat_template(talk, return_dict=True, return_assistant_tokens_mask=True)
    print(json.dumps({"ids": made["input_ids"], "mask": made["assistant_masks"], "eos": tokenizer.eos_token_id}))
except Exception:
    print("null")
"""


def applied(folder):
    """The ids and the assistant mask of a short conversation, or None if transformers raises."""
    return in_transformers(_APPLY, folder, release="5.27")


def raises(_, folder):
    return applied(folder) is None


def per_turn(body):
    return "{% for m in messages %}" + body + "{% endfor %}"


def templated(template, tokens=("<|s|>", "<|e|>"), stops=None, **config):
    files = model(260 + len(tokens), eos_token_id=stops) if stops else None
    return chat({"chat_template": template} | config, files, tokens)


THREE = ("<|s|>", "<|e|>", "<|x|>")
CALLS = per_turn("<|s|>{% if m.tool_calls %}{{ m.tool_calls | tojson }}<|x|>{% else %}{{ m.content }}<|e|>{% endif %}")
# <|x|> closes the reasoning and the answer alike, and <|e|> the whole turn.
REASONS = per_turn("<|s|>{% if m.thinking %}{{ m.thinking }}<|x|>{% endif %}{{ m.content }}<|x|><|e|>")
MASKED = per_turn("<|s|>{% generation %}{{ m.content }}<|e|>{% endgeneration %}")
ZEPHYR = per_turn("<|{{ m.role }}|>\n{{ m.content }}{{ eos_token }}")
CHATML = ("<|im_start|>", "<|im_end|>")

CASES = [
    Case("template-broken", templated("{% for m in messages %}"), chat(), "not valid Jinja (line 1", raises),
    Case(
        "template-broken",
        templated([{"name": "rag", "template": TEMPLATE}]),
        templated([{"name": "default", "template": TEMPLATE}, {"name": "rag", "template": "{{ documents[0].text }}"}]),
        "no chat template is called `default`",
        raises,
    ),
    Case(
        "template-broken",
        templated(per_turn("{{ m.content + eos_token }}")),
        templated(per_turn("{{ m.content + eos_token }}"), eos_token="<|e|>"),
        "'eos_token' is undefined",
        raises,
    ),
    Case(
        "template-missing",
        templated(None, CHATML, eos_token="<|im_end|>"),
        templated(None),
        "The built-in template `chatml` fits",
        raises,
        fixed=True,
    ),
    Case("template-missing", templated(None, CHATML), templated(TEMPLATE, CHATML), "base model", severity="advice"),
    Case(
        "assistant-mask",
        chat(),
        templated(MASKED),
        "the assistant mask is empty",
        lambda _, folder: not any(applied(folder)["mask"]),
    ),
    Case(
        "assistant-mask",
        templated(per_turn("<|s|>{% generation %}{{ m.content }}{% endgeneration %}<|e|>")),
        templated(MASKED),
        "leaves out the end of turn `<|e|>`",
        lambda _, folder: not applied(folder)["mask"][-1],
    ),
    Case(
        "eos-not-in-template",
        templated(TEMPLATE, THREE, eos_token="<|x|>"),
        templated(TEMPLATE, THREE, eos_token="<|e|>"),
        "turns end with `<|e|>`",
        lambda _, folder: (made := applied(folder))["eos"] not in made["ids"],
    ),
    Case(
        "stop-token-early",
        templated(REASONS, THREE, [261, 262]),
        templated(REASONS, THREE, [261]),
        "`<|x|>` is a stop id",
        lambda _, folder: with_torch(GENERATE, folder, "<|x|>") == 1,
        fixed=True,
    ),
    Case(
        "stop-token-mismatch",
        templated(CALLS, THREE, [261]),
        templated(CALLS, THREE, [261, 262]),
        "end of a tool call `<|x|>` (262)",
        fixed=True,
    ),
    Case(
        "template-token-unknown",
        templated(CALLS),
        templated(per_turn("<|{{ m.role }}|>{{ m.content }}"), ["<|user|>", "<|assistant|>", "<|system|>"]),
        "prints `<|x|>`",
    ),
    Case(
        "template-token-unknown",
        templated(ZEPHYR, eos_token="<|e|>"),
        templated(ZEPHYR, ["<|e|>", "<|user|>", "<|assistant|>", "<|system|>"], eos_token="<|e|>"),
        "Leave it so",
        severity="advice",
    ),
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
        "`rstrip` is set",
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
        chat(tokens=[f.entry("<tool_call>", special=False), "[TOOL_CALLS]"]),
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
