"""Cases for the rules about GGUF."""

from pathlib import Path

import gguf

from tests import folders as f
from tests import gguf_files as g
from tests.oracle import llama_cpp
from tests.rules.cases import Case

NAME = "model.gguf"


def piece_type(folder, token_id):
    return list(gguf.vocab.SentencePieceVocab(Path(folder)).all_tokens())[token_id][2].name


def does_not_load(_, folder):
    return not llama_cpp.loads(folder / NAME)


def splits(text):
    return lambda _, folder: len(llama_cpp.tokenize(folder / NAME, text, "--no-bos")) > 1


def ending_with(marker, **options):
    template = g.TEMPLATE.replace("</s>", marker)
    return {NAME: g.llama({"tokenizer.chat_template": template} | options, g.ADDED | {marker: g.CONTROL})}


MARKED = {f.DECODER: f.decoder(3, "<m>"), f.LIST: ["<m>"]}
LLAMA, BYTE_LEVEL = {NAME: g.llama()}, {NAME: g.byte_level()}

CASES = [
    Case(
        "gguf-token-type",
        f.llama(MARKED, user_defined_symbols=("<m>",)),
        f.llama(MARKED, control_symbols=("<m>",)),
        "`<m>` must be of type control here, and is not",
        lambda _, folder: piece_type(folder, 3) != "CONTROL",
        fixed=True,
    ),
    Case(
        "gguf-token-type",
        f.llama(MARKED, {f.MAP: {f.LIST: []}}, user_defined_symbols=("<m>",)),
        f.llama(MARKED, {f.MAP: {f.LIST: [f.map_object("<m>")]}}, user_defined_symbols=("<m>",)),
        "made by Ollama",
    ),
    Case(
        "gguf-token-type",
        f.llama(MARKED, control_symbols=("<old>",)),
        f.llama(control_symbols=("<old>",)),
        "is called `<m>`",
        fixed=True,
    ),
    Case(
        "gguf-token-type",
        {NAME: g.llama(added={"<|turn|>": g.NORMAL})},
        LLAMA,
        "`<|turn|>` (310) is of type normal",
        splits("<|turn|>"),
        severity="error",
    ),
    Case(
        "gguf-token-type",
        {NAME: g.byte_level({"eos_token_id": 260}, {"<|over|>": g.NORMAL})},
        {NAME: g.byte_level({"eos_token_id": 260}, {"<|im_end|>": g.NORMAL})},  # llama.cpp knows the name
        "the eos token `<|over|>`",
    ),
    Case("gguf-rows-mismatch", {NAME: g.llama(fillers=0, rows=312)}, LLAMA, "none for `<note>`", does_not_load),
    Case("gguf-rows-mismatch", {NAME: g.llama(rows=320)}, {NAME: g.llama(rows=0)}, "316 tokens, but"),
    Case("gguf-unloadable", {NAME: g.llama(added={"<s>": g.CONTROL})}, LLAMA, "`<s>` more than once", does_not_load),
    Case("gguf-unloadable", {NAME: g.byte_level({"merges": None})}, BYTE_LEVEL, "no `tokenizer", does_not_load),
    Case("gguf-unloadable", {NAME: g.llama({"token_type": [1] * 300})}, LLAMA, "300 items for 316 tokens"),
    Case(
        "gguf-unloadable",
        {NAME: g.llama({"general.name": "Phi-3 tiny"})},
        {NAME: g.llama({"general.name": "Phi-3 tiny"}, {"<|endoftext|>": g.CONTROL})},
        "must have the token `<|endoftext|>`",
        does_not_load,
    ),
    Case(
        "gguf-pre-tokenizer",
        {NAME: g.byte_level({"pre": None})},
        BYTE_LEVEL,
        "names no pre-tokenizer",
        lambda _, folder: "DEGRADED" in llama_cpp.run("llama-tokenize", "-m", folder / NAME, "-p", "a").stderr,
    ),
    Case(
        "gguf-role-id",
        {NAME: g.byte_level({"eos_token_id": None})},
        BYTE_LEVEL,
        "llama.cpp takes `,` (11) instead",
        lambda _, folder: 11 in llama_cpp.stop_ids(folder / NAME),
    ),
    Case("gguf-role-id", {NAME: g.llama({"eos_token_id": 999})}, {NAME: g.llama({"eos_token_id": None})}, "is 999"),
    Case("gguf-role-id", {NAME: g.llama({"eos_token_id": 314})}, LLAMA, "an unused row"),
    Case(
        "stop-token-mismatch",
        ending_with("<|over|>"),
        ending_with("<|im_end|>"),
        "llama.cpp runs on",
        lambda _, folder: 313 not in llama_cpp.stop_ids(folder / NAME),
    ),
    Case("stop-token-mismatch", ending_with("<|over|>"), ending_with("<|over|>", eot_token_id=313), "`<|over|>`"),
    Case("template-token-unknown", {NAME: g.llama(added={})}, LLAMA, "llama.cpp splits", splits("<|turn|>")),
    Case("template-broken", {NAME: g.llama({"tokenizer.chat_template": "{% if %}"})}, LLAMA, "line 1"),
]
