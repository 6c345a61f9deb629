"""For each rule, folders with and without its fault, and how the fault shows in a real consumer."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import gguf

from tests import folders as f
from tests.oracle.consumers import in_javascript, in_tokenizers

GENERATE = """
import sys, torch, transformers as t
model = t.GPT2LMHeadModel(t.AutoConfig.from_pretrained(sys.argv[1], n_embd=4, n_layer=1, n_head=1)).eval()
token = t.AutoTokenizer.from_pretrained(sys.argv[1]).convert_tokens_to_ids(sys.argv[2])
try:
    model(torch.tensor([[token]]))
except IndexError:
    sys.exit(print('"IndexError"'))
settings = t.GenerationConfig.from_pretrained(sys.argv[1])
print(model.generate(torch.tensor([[0]]), settings, max_new_tokens=5, sequence_bias=[[[token], 99.0]]).shape[1] - 1)
"""
TEMPLATE = "{% for m in messages %}<|s|>{{ m.content }}<|e|>\n{% endfor %}"


@dataclass
class Case:
    rule: str
    fault: dict
    near_miss: dict
    words: str
    symptom: Callable | None = None
    fixed: bool = False
    severity: str | None = None

    def __str__(self):
        return f"{self.rule}: {self.words}"


def chat(config=None, files=None, tokens=("<|s|>", "<|e|>"), **stages):
    """A unified config whose tokens start at 260."""
    config = {f.DECODER: f.decoder(260, *tokens), "chat_template": TEMPLATE} | (config or {})
    return f.generic(config, added=tokens, files=files, **stages)


def model(vocab_size=262, **generation):
    return {"config.json": {"model_type": "gpt2", "vocab_size": vocab_size}, "generation_config.json": generation}


def fails_in(loader):
    return lambda real, folder: real.error(loader, folder)


def encodes_unlike(one, other, text):
    return lambda real, folder: real.encode(one, folder, text) != real.encode(other, folder, text)


def gguf_raises(reader):
    def symptom(_, folder):
        try:
            getattr(gguf.vocab, reader)(Path(folder))
        except (ValueError, KeyError):
            return True
        return False

    return symptom


def with_tokenizer_json(files, **members):
    return files | {f.TOKENIZER: files[f.TOKENIZER] | members}


PAIRS = {"model": f.byte_bpe()[f.TOKENIZER]["model"] | {"merges": [["h", "e"]]}}
LLAMA_JSON = {f.TOKENIZER: f.piece_bpe(f.llama()["tokenizer.model"], ["<unk>", "<s>", "</s>"])}
SPACED = {"type": "BPE", "vocab": {"a": 0, "b": 1, " ": 2, "ab": 3, "ab ": 4}, "merges": ["a b", "ab  "]}
LOWER_CASE = {"normalizer": {"type": "Lowercase"}}

CASES = [
    Case(
        "tokenizer-class-unportable",
        f.generic({"tokenizer_class": "TokenizersBackend"}),
        f.generic(),
        "4.57",
        fails_in("4.57"),
        True,
    ),
    Case(
        "tokenizer-class-unportable",
        f.generic({"tokenizer_class": "Mine"}),
        f.generic({"tokenizer_class": "Mine", "auto_map": {"AutoTokenizer": ["a.Mine", None]}}),
        "`Mine`",
    ),
    Case(
        "tokenizer-class-unportable",
        f.generic() | {f.CONFIG: {"model_max_length": 8}, "vocab.json": f.byte_bpe()["vocab.json"]},
        f.generic(),
        "no `tokenizer_class`",
        fails_in("4.57"),
        fixed=True,
    ),
    Case(
        "extra-special-list",
        f.generic({f.EXTRA: ["<a>"]}),
        f.generic({f.EXTRA: {}}),
        "is a list",
        fails_in("4.57"),
        True,
    ),
    Case(
        "stale-path",
        f.generic({"tokenizer_file": "/gone"}),
        f.generic({"special_tokens_map_file": None}),
        "`/gone`",
        fails_in("4.57"),
        True,
    ),
    Case(
        "stale-path",
        f.generic({"special_tokens_map_file": "/gone"}),
        f.generic(),
        "No loader opens it",
        fixed=True,
        severity="advice",
    ),
    Case(
        "role-object-form",
        f.generic({"eos_token": f.map_object("<e>")}),
        f.generic(files={f.MAP: {"eos_token": f.map_object("<e>")}}),
        "without `__type`",
        fails_in("5.27"),
        fixed=True,
        severity="error",
    ),
    Case(
        "role-object-form",
        f.bert({"cls_token": f.typed("[CLS]"), "sep_token": f.typed("[SEP]")}),
        f.bert({"cls_token": "[CLS]"}),
        "an object is in",
        lambda _, folder: not gguf.SpecialVocab(folder).add_special_token["bos"],
        fixed=True,
    ),
    Case(
        "legacy-file-stale",
        chat({"eos_token": "<|e|>"}, {f.MAP: {"eos_token": "<|s|>"}}),
        chat({"eos_token": "<|e|>"}, {f.MAP: {"eos_token": f.map_object("<|e|>")}}),
        "`<|s|>` here",
        fixed=True,
    ),
    Case(
        "legacy-file-stale",
        f.llama({f.DECODER: f.decoder(310, "<a>")}, {f.ADDED: {"<a>": 311}}),
        f.llama({f.DECODER: f.decoder(310, "<a>")}, {f.ADDED: {"<a>": 310}}),
        "311 here",
        gguf_raises("SentencePieceVocab"),
        fixed=True,
    ),
    Case(
        "map-special-key",
        f.generic(added=["<a>"], files={f.MAP: {f.EXTRA: [f.entry("<a>")]}}),
        f.generic({"eos_token": f.typed("<a>") | {"special": True}}),
        "`<a>`",
        fails_in("5.27"),
        fixed=True,
    ),
    Case(
        "map-object-list",
        f.generic(files={f.MAP: {f.LIST: [f.map_object("<a>")]}}),
        chat(files={f.MAP: {f.LIST: [f.map_object("<|s|>")]}}),
        "5.0 and 5.27",
        fails_in("5.27"),
        fixed=True,
    ),
    Case(
        "added-tokens-in-base",
        f.llama(files={f.ADDED: {"<s>": 1}}),
        f.llama(files={f.ADDED: {"<a>": 310}}),
        "`<s>`",
        fixed=True,
        severity="advice",
    ),
    Case(
        "added-tokens-in-base",
        f.gpt2(files={f.ADDED: {"<|endoftext|>": 259}}),
        f.gpt2(files={f.ADDED: {"<a>": 260}}),
        "gguf's BPE reader",
        gguf_raises("BpeVocab"),
        fixed=True,
    ),
    Case("decoder-missing", f.gpt2(), chat(), "there is no", fixed=True),
    Case(
        "id-gap-or-collision",
        with_tokenizer_json(f.generic(), added_tokens=[{"id": 270, **f.entry("<a>")}]),
        f.generic(added=["<a>"]),
        "no token has id 260",
        lambda real, folder: real.encode("4.57", folder, "<a>") != in_javascript(folder, "<a>")["ids"],
    ),
    Case(
        "id-gap-or-collision",
        f.gpt2(files={f.ADDED: {"<a>": 260, "<b>": 260}}),
        f.gpt2(files={f.ADDED: {"<a>": 260, "<b>": 261}}),
        "both have id",
    ),
    Case(
        "added-token-conflict",
        f.gpt2({f.DECODER: f.decoder(260, "<b>", "<a>")}, added=["<a>", "<b>"]),
        f.gpt2({f.DECODER: f.decoder(260, "<a>", "<b>")}, added=["<a>", "<b>"]),
        "id 260 is `<b>` here",
        encodes_unlike("4.57", "5.27", "<a>"),
        fixed=True,
    ),
    Case(
        "added-token-conflict",
        f.generic({f.DECODER: f.decoder(260, "<|s|>")}),
        chat(),
        "this file does not",
        lambda _, folder: in_tokenizers("0.23", folder, "<|s|>")["ids"] != [260],
        fixed=True,
    ),
    Case(
        "role-id-mismatch",
        f.gpt2(files={"config.json": {"bos_token_id": 0}}),
        f.gpt2(files={"config.json": {"bos_token_id": 259, "eos_token_id": [1, 259]}}),
        "`bos_token_id` is 0",
        lambda _, folder: gguf.SpecialVocab(folder).special_token_ids["bos"] != 259,
        fixed=True,
    ),
    Case(
        "role-unresolved",
        f.generic({"eos_token": "<e>"}),
        f.generic({"eos_token": "<e>"}, added=["<e>"]),
        "no id in any file",
        lambda _, folder: "eos" not in gguf.SpecialVocab(folder).special_token_ids,
    ),
    Case("role-unresolved", f.generic({"eos_token": f.typed("")}), f.generic({"eos_token": None}), "is empty"),
    Case("role-unresolved", f.llama({"bos_token": ""}), f.llama(), "names it, but", severity="warning"),
    Case(
        "vocabulary-missing",
        f.without(f.llama(), "tokenizer.model"),
        f.llama(),
        "there is no vocabulary",
        lambda real, folder: real["5.27"].observe(folder)["length"] < 10,
    ),
    Case(
        "vocabulary-missing",
        f.llama() | {"tokenizer.model": f.llama()["tokenizer.model"][:1000]},
        f.llama(),
        "cut off",
        fails_in("4.57"),
    ),
    Case(
        "vocabulary-missing",
        f.generic() | {f.TOKENIZER: "version https://git-lfs.github.com/spec/v1\n"},
        f.generic(),
        "Git LFS",
        fails_in("5.27"),
    ),
    Case(
        "vocabulary-missing",
        f.without(f.gpt2(), f.TOKENIZER) | {"merges.txt": "#version: 0.2\nh e\nĠ\n"},
        f.without(f.gpt2(), f.TOKENIZER),
        "the merge `Ġ`",
        fails_in("5.27"),
    ),
    Case(
        "tokenizer-json-invalid",
        with_tokenizer_json(f.generic(), model=SPACED, pre_tokenizer=None),
        with_tokenizer_json(f.generic(), model=SPACED | {"merges": [["a", "b"], ["ab", " "]]}, pre_tokenizer=None),
        "the merge `ab  ` cannot be split",
        fails_in("5.27"),
        fixed=True,
    ),
    Case(
        "tokenizer-json-invalid",
        with_tokenizer_json(f.generic(), added_tokens=[{"id": 260, "content": "<a>", "special": True}]),
        f.generic(added=["<a>"]),
        "lacks `lstrip`",
        fails_in("4.57"),
        fixed=True,
    ),
    Case(
        "tokenizer-json-invalid",
        with_tokenizer_json(f.generic(), model=SPACED | {"merges": ["a c"]}),
        with_tokenizer_json(f.generic(), model=SPACED | {"merges": ["a b"]}),
        "the merge `a c`",
        fails_in("4.57"),
    ),
    Case(
        "tokenizer-json-invalid",
        f.generic(normalizer={"type": "Replace", "pattern": {"Regex": "("}, "content": ""}),
        f.generic(normalizer={"type": "Replace", "pattern": {"String": "("}, "content": ""}),
        "loading it gives",
        fails_in("4.57"),
    ),
    Case(
        "loader-fails",
        f.llama({"tokenizer_class": "CamembertTokenizer"}, LLAMA_JSON),
        f.llama(files=LLAMA_JSON),
        "builds a Unigram model",
        fails_in("5.27"),
        fixed=True,
    ),
    Case(
        "loader-fails",
        f.gpt2(files={"config.json": {"model_type": "gpt2", "vocab_size": "260"}}),
        f.gpt2(files={"config.json": {"model_type": "gpt2", "vocab_size": 260}}),
        "`vocab_size`",
        fails_in("5.27"),
    ),
    Case("tokenizer-json-missing", f.without(f.bert(), f.TOKENIZER), f.bert(), "--portable", fixed=True),
    Case(
        "slow-class-disagrees",
        f.llama(add_dummy_prefix=False),
        f.llama({"add_prefix_space": False}, add_dummy_prefix=False),
        "no space before a text",
        encodes_unlike("4.57", "4.57-slow", "hello world"),
    ),
    Case("slow-files-missing", f.without(f.bert(), "vocab.txt"), f.bert(), "vocab.txt", fails_in("4.57-slow")),
    Case(
        "file-unreadable",
        f.generic() | {f.CONFIG: b'\xef\xbb\xbf{"tokenizer_class": "PreTrainedTokenizerFast"}'},
        f.generic(),
        "byte-order",
        fails_in("4.57"),
        True,
    ),
    Case(
        "file-unreadable",
        f.without(f.bert(files={"vocab.txt": "\ufeff" + f.bert()["vocab.txt"]}), f.TOKENIZER),
        f.bert(),
        "byte-order",
        lambda real, folder: real.encode("4.57-slow", folder, "[PAD]")[1] != 0,
        True,
    ),
    Case("file-unreadable", f.generic() | {f.MAP: "{,}"}, f.generic() | {f.MAP: "{}"}, "line 1", fails_in("4.57")),
    Case(
        "setting-invalid",
        f.gpt2({"add_prefix_space": None}),
        f.gpt2({"add_prefix_space": False}),
        "is null",
        fails_in("5.27"),
        True,
    ),
    Case(
        "loaders-disagree",
        with_tokenizer_json(f.gpt2(), **LOWER_CASE),
        f.generic(**LOWER_CASE),
        "each of 5.0 and 5.27 gives other ids",
        encodes_unlike("4.57", "5.27", "HE"),
        fixed=True,
    ),
    Case(
        "loaders-disagree",
        f.generic({f.LIST: []}, files={f.MAP: {f.LIST: ["<a>"]}}),
        f.generic(added=["<a>"], files={f.MAP: {f.LIST: ["<a>"]}}),
        "gives other ids for `<a>`",
        encodes_unlike("4.57", "5.27", "<a>"),
        fixed=True,
    ),
    Case(
        "bos-flag-mismatch",
        f.llama(files=LLAMA_JSON),
        f.llama({"add_bos_token": False}, LLAMA_JSON),
        "adds no bos",
        encodes_unlike("4.57", "5.27", "a"),
        fixed=True,
    ),
    Case(
        "legacy-file-needed",
        f.llama({f.DECODER: f.decoder(310, "<a>")}),
        f.llama({f.DECODER: f.decoder(1, "<s>")}),
        "Ollama",
        lambda _, folder: gguf.vocab.SentencePieceVocab(Path(folder)).added_tokens_list != ["<a>"],
        fixed=True,
    ),
    Case("merges-format", with_tokenizer_json(f.generic(), **PAIRS), f.generic(), "pairs", fails_in("4.44"), True),
    Case(
        "pad-equals-eos",
        chat({"eos_token": "<|e|>", "pad_token": "<|e|>"}, tokens=["<|e|>", "<|reserved_0|>"]),
        chat({"eos_token": "<|e|>", "pad_token": "<|s|>"}),
        "the reserved slot `<|reserved_0|>`",
        lambda real, folder: len(set(real["5.27"].observe(folder)["roles"].values())) == 1,
        fixed=True,
    ),
]
