"""Renders chat templates in a real transformers."""

import json
from pathlib import Path

from tests import folders as f
from tests.oracle.consumers import in_transformers

_RENDER = """
import datetime, json, sys, transformers as t
from transformers.utils import chat_template_utils

class FixedClock(datetime.datetime):
    now = staticmethod(lambda: datetime.datetime(2025, 1, 15, 12))

chat_template_utils.datetime = FixedClock
tokenizer = t.AutoTokenizer.from_pretrained(sys.argv[1])

def outcome(template, arguments, with_mask):
    options = dict(arguments, chat_template=template)
    messages = options.pop("messages")
    try:
        found = {"text": tokenizer.apply_chat_template(messages, tokenize=False, **options)}
    except Exception:
        return None
    if with_mask:
        made = tokenizer.apply_chat_template(messages, return_dict=True, return_assistant_tokens_mask=True, **options)
        found["masked"] = tokenizer.decode([i for i, on in zip(made["input_ids"], made["assistant_masks"]) if on])
    return found

with open(sys.argv[2], encoding="utf-8") as jobs:
    print(json.dumps({
        name: {sample: outcome(template, arguments, "endgeneration" in template) for sample, arguments in talks.items()}
        for name, (template, talks) in json.load(jobs).items()
    }))
"""
ROLES = {"bos": "<s>", "eos": "</s>"}


def really_rendered(jobs, version="5.27"):
    """`jobs` is {name: (template, {sample: arguments})}. Each outcome is None, or has `text` and maybe `masked`."""
    config = {"bos_token": "<s>", "eos_token": "</s>", "clean_up_tokenization_spaces": False}
    # Without merges no token straddles the edge of a generation block, so the mask decodes to the block's text.
    files = f.generic(config, added=["<s>", "</s>"])
    files[f.TOKENIZER]["model"]["merges"] = []
    folder = f.write("oracle", files)
    Path("jobs.json").write_text(json.dumps(jobs), "utf-8")
    return in_transformers(_RENDER, folder, "jobs.json", release=version)


def as_outcomes(template, tried):
    """What tokmig rendered, in the form that `really_rendered` gives."""
    found = dict.fromkeys(tried.outcomes)
    for sample, text in tried.texts.items():
        masked = "".join(text[start:end] for start, end in tried.outcomes[sample].assistant_spans)
        found[sample] = {"text": text} | ({"masked": masked} if "endgeneration" in template else {})
    return found
