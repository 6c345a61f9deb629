"""What each class builds for itself, under every setting of its switches. Part of `measure_classes.py`."""

import inspect
import itertools
import json
import re
import string
import tempfile
from pathlib import Path

from specimens import files_for, piece_model
from tokenizers.pre_tokenizers import PreTokenizer
from tokenizers.processors import ByteLevel

SWITCHES = """add_bos_token add_prefix_space do_basic_tokenize do_lower_case keep_accents legacy legacy_behaviour
    split_by_punct strip_accents tokenize_chinese_chars""".split()  # noqa: SIM905
CHARACTER_MAP = "_spm_precompiled_charsmap"
ABSENT = object()
# Each role gets a token of its own, which shows where the class uses it.
MARKS = {f"{role}_token": f"{{{role}}}" for role in ("bos", "eos", "unk", "sep", "pad", "cls", "mask")}
USUAL = "<s> </s> <pad> [CLS] [SEP] <sep> <cls> [QUESTION] <|startoftranscript|> <|notimestamps|> __eng__ __fra__"
SPECIAL = (*MARKS.values(), *USUAL.split())
# Where the unknown piece is in the specimens: no class has that number in its code.
UNKNOWN_AT = 30


def pieces(with_character_map):
    rule = "nmt_nfkc" if with_character_map else "identity"
    symbols = ("<a>", "<b>", "<c>", *SPECIAL)
    ids = {"unk_id": UNKNOWN_AT, "bos_id": -1, "eos_id": -1}
    return piece_model("unigram", normalization_rule_name=rule, control_symbols=symbols, vocab_size=70, **ids)


def from_files(cls, arguments, directory):
    """As `from_pretrained` builds it where there is no tokenizer.json."""
    arguments = dict(arguments)
    folder = Path(directory, str(bool(arguments.pop(CHARACTER_MAP, False))))
    if not folder.exists():
        folder.mkdir()
        (folder / "tokenizer_config.json").write_text("{}")
        for name, data in files_for(
            cls.__name__, cls.vocab_files_names.values(), SPECIAL, pieces(folder.name == "True")
        ).items():
            (folder / name).write_bytes(data)
    return cls.from_pretrained(folder, **MARKS, tags_dict={}, langs=["en", "de"], do_phonemize=False, **arguments)


def from_vocabulary(cls, arguments, **more):
    """As transformers 5 builds it from the vocabulary in tokenizer.json."""
    arguments = dict(arguments)
    if arguments.pop(CHARACTER_MAP, False):
        from sentencepiece.sentencepiece_model_pb2 import ModelProto  # 4.44 has a copy that clashes with it

        arguments[CHARACTER_MAP] = ModelProto.FromString(pieces(True)).normalizer_spec.precompiled_charsmap
    texts = [f"<{number}>" for number in range(UNKNOWN_AT)] + ["{unk}", *(t for t in SPECIAL if t != "{unk}"), "."]
    texts += ["en_XX", "eng_Latn"]
    try:
        return cls(vocab=[(text, 0.0) for text in texts], **MARKS, tags_dict={}, **arguments, **more)
    except Exception:
        return cls(vocab={text: index for index, text in enumerate(texts)}, **MARKS, tags_dict={}, **arguments, **more)


def named_ids(processor, text_of):
    """The post-processor with each token by its text alone."""
    if not processor:
        return None
    for key in ("cls", "sep"):
        if key in processor:
            processor[key] = text_of(processor[key][1])
    special = processor.pop("special_tokens", {})
    for piece in (*processor.get("single", ()), *processor.get("pair", ())):
        if "SpecialToken" in piece:
            piece["SpecialToken"]["id"] = text_of(special[piece["SpecialToken"]["id"]]["ids"][0])
    return processor


def python_template(tokenizer):
    def pieces_of(ids):
        texts = {-1: "A", -2: "B"}
        return [
            {"Sequence": {"id": texts[i], "type_id": 0}}
            if i in texts
            else {"SpecialToken": {"id": tokenizer.convert_ids_to_tokens(i), "type_id": 0}}
            for i in ids
        ]

    build = tokenizer.build_inputs_with_special_tokens
    return {"type": "TemplateProcessing", "single": pieces_of(build([-1])), "pair": pieces_of(build([-1], [-2]))}


def stages(tokenizer):
    if not tokenizer.is_fast:
        return [None, None, None, None, python_template(tokenizer)]
    backend = tokenizer.backend_tokenizer
    if type(backend.pre_tokenizer) is PreTokenizer:  # written in Python, so there is no pipeline to record
        return [
            None,
            None,
            None,
            None,
            named_ids(json.loads(backend.post_processor.__getstate__()), backend.id_to_token),
        ]
    text = backend.to_str()
    state = json.loads(re.sub(r'"precompiled_charsmap":"[^"]*"', '"precompiled_charsmap":""', text))
    model = {key: value for key, value in state["model"].items() if key not in ("vocab", "merges")}
    if (model.get("unk_id") or 0) >= UNKNOWN_AT:
        model["unk_id"] = "{unk}"
    processor = named_ids(state["post_processor"], backend.id_to_token)
    return [state["normalizer"], state["pre_tokenizer"], state["decoder"], model, processor]


def blueprint(cls, constructors, is_rust, rebuilds):
    """None where the class cannot be built here."""
    parameters = {name for init in constructors for name in inspect.signature(init).parameters}
    switches = [name for name in SWITCHES if name in parameters and is_rust]
    if rebuilds:
        switches = [name for name in switches if name != "add_bos_token"]
    reads_pieces = any(name.endswith(".model") for name in cls.vocab_files_names.values())
    has_map = CHARACTER_MAP in parameters if rebuilds else is_rust and reads_pieces
    recipes, choices = [], ""
    with tempfile.TemporaryDirectory() as directory:
        states = [[ABSENT, None, False, True]] * len(switches) + [[False, True]] * has_map
        for values in itertools.product(*states):
            arguments = {k: v for k, v in zip([*switches, CHARACTER_MAP], values, strict=False) if v is not ABSENT}
            try:
                recipe = stages(from_vocabulary(cls, arguments) if rebuilds else from_files(cls, arguments, directory))
            except Exception:
                if not choices:
                    return None
                choices += "-"
                continue
            recipes += [recipe] if recipe not in recipes else []
            choices += string.ascii_letters[recipes.index(recipe)]
    found = {"switches": switches, "takes_character_map": has_map, "recipes": recipes, "choices": choices}
    if rebuilds:
        given = from_vocabulary(cls, {}, post_processor=ByteLevel()).backend_tokenizer.post_processor
        found["replaces_post_processor"] = type(given) is not ByteLevel
    return found
