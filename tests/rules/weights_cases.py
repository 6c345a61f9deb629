"""Cases for the rules about weights."""

from migrator.readers.transformers.environments import environment, python_for
from tests.oracle.consumers import with_torch
from tests.rules.cases import GENERATE, Case, chat, model
from tests.weights import models as m
from tests.weights.pytorch import with_packages

_RUNS = """
import json, sys, torch, transformers as t
try:
    model = t.AutoModelForCausalLM.from_pretrained(sys.argv[1])
    model.get_input_embeddings()(torch.tensor(len(t.AutoTokenizer.from_pretrained(sys.argv[1])) - 1))
    print('""')
except Exception as error:
    print(json.dumps(repr(error)))
"""
_READS_MARKERS_ALIKE = """
import json, sys, torch, transformers as t
model = t.AutoModelForCausalLM.from_pretrained(sys.argv[1])
print(json.dumps(torch.equal(*model(torch.tensor([[260], [261]]), use_cache=False).logits)))
"""
_ADAPTS = """
import json, sys, peft, transformers as t
try:
    peft.PeftModel.from_pretrained(t.AutoModelForCausalLM.from_pretrained(sys.argv[1] + "/base"), sys.argv[1])
    print('""')
except RuntimeError as error:
    print(json.dumps(repr(error)))
"""


def raises(words):
    return lambda _, folder: words in with_torch(_RUNS, folder)


def peft_raises(_, folder):
    peft = environment("peft-0.22.0", ["--no-deps", "peft==0.22.0", "accelerate", "psutil"])
    return "size mismatch" in with_packages([python_for("5.27"), peft], "-c", _ADAPTS, folder)


def with_base(files, rows):
    return files | {f"base/{name}": contents for name, contents in m.model(m.tensors(rows)).items()}


FITTING = m.model(m.tensors(262))
STRAY = ("<|s|>", "<|e|>", "<|stray|>")

CASES = [
    Case(
        "id-past-embedding",
        chat(files=model(261)),
        chat(files=model(262)),
        "`<|e|>` has id 261",
        lambda _, folder: with_torch(GENERATE, folder, "<|e|>") == "IndexError",
    ),
    Case(
        "id-past-embedding",
        chat({"additional_special_tokens": list(STRAY)}, FITTING, tokens=STRAY),
        chat(files=FITTING),
        "Nothing here uses `<|stray|>`",
        raises("IndexError"),
        fixed=True,
    ),
    Case(
        "vocab-size-mismatch",
        chat(files=m.model(m.tensors(262), vocab_size=263)),
        chat(files=m.model(m.tensors(262) | {m.EMBED: m.random(270, m.WIDTH)}, vocab_size=262)),
        "`vocab_size` is 263, but the weights have 262 rows",
        raises("size mismatch"),
        fixed=True,
    ),
    Case(
        "adapter-size-mismatch",
        chat(files=with_base(m.adapter(264), 260)),
        chat(files=with_base(m.adapter(264), 264)),
        "the adapter has 264 rows and its base, `base`, has 260",
        peft_raises,
    ),
    Case(
        "adapter-size-mismatch",
        chat(files=with_base(m.adapter(262), 260)),
        chat(files=m.adapter(262, base="nowhere")),
        "or load with AutoPeftModel",
        severity="warning",
    ),
    Case(
        "weights-unreadable",
        chat(files=FITTING | {m.WEIGHTS: FITTING[m.WEIGHTS][:-10]}),
        chat(files=FITTING),
        "the file is cut off",
        raises("SafetensorError"),
    ),
    Case(
        "weights-unreadable",
        chat(files=FITTING | {m.WEIGHTS: "version https://git-lfs.github.com/spec/v1\n"}),
        chat(files={name: one for name, one in m.sharded(m.tensors(262)).items() if name.endswith(".json")}),
        "Git LFS",
        severity="warning",
    ),
    Case(
        "token-untrained",
        chat(files=m.model(m.with_rows(m.tensors(262), m.EMBED, [260, 261], 0))),
        chat(files=FITTING),
        "the chat template uses `<|s|>`, whose row was never trained",
        lambda _, folder: with_torch(_READS_MARKERS_ALIKE, folder),
    ),
    Case(
        "token-untrained",
        chat(files=m.model(m.with_rows(m.tensors(264), m.HEAD, [261, 262, 263], 0.5), eos_token_id=261)),
        chat(files=m.model(m.with_rows(m.tensors(264), m.EMBED, [261, 262, 263], 0), eos_token_id=261)),
        "generation stops at `<|e|>`, whose row was never trained: it is the same as that of id 262",
    ),
]
