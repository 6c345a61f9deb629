"""Seeded legacy folders over every class that the reader claims to know."""

import random

from migrator.readers.transformers import classes
from migrator.readers.transformers.families import VERIFIED
from migrator.readers.transformers.versions import NEWEST, REFERENCES
from tests import folders as f
from tests.oracle.specimens import files_for

ROLES = [f"{role}_token" for role in ("bos", "eos", "unk", "sep", "pad", "cls", "mask")]
CLASSES = [*sorted(VERIFIED - {"TokenizersBackend", "PreTrainedTokenizer"}), *[f.GENERIC] * 4]
NEW = ["<a>", "<b>", "<c>", "<d>", "[X]"]
PIECE_BPE = [f"{name}Tokenizer" for name in ("Llama", "CodeLlama", "Gemma", "Siglip2", "Tipsv2")]
# Settings of a class's own. Each folder gets one of the choices.
SETTINGS = {
    "MarkupLMTokenizer": [{"tags_dict": {}}],
    "PegasusTokenizer": [{"offset": 6}],
    "FSMTTokenizer": [{"langs": ["en", "de"]}],
    "Wav2Vec2PhonemeCTCTokenizer": [{"do_phonemize": False}, {"do_phonemize": False, "word_delimiter_token": "|"}],
    "PLBartTokenizer": [
        {},
        {"src_lang": "java"},
        {"language_codes": "multi"},
        {"language_codes": "multi", "src_lang": "__go__"},
    ],
    "TapasTokenizer": [{}, {"empty_token": "[EMPTY]"}, {"empty_token": "<d>"}],
    "MLukeTokenizer": [
        {},
        {"entity_token_1": f.typed("<ent>", normalized=True), "entity_token_2": f.typed("<ent2>")},
        {"entity_token_1": "<ent>"},
    ],
}


def vocabulary_files(name, cls, added):
    """The class's own files and a tokenizer.json, and the texts of the vocabulary."""
    usual = list(dict.fromkeys(cls.defaults[key] for key in ROLES if key in cls.defaults)) or ["<s>", "</s>"]
    model_file = next((file for file in cls.files.values() if file.endswith(".model")), None)
    twins = (cls, classes.named(f"{name}Fast", REFERENCES[4]), classes.named(name, NEWEST))
    has_rust_form = any(twin and twin.rust for twin in twins)
    if name == "BlenderbotSmallTokenizer" or not (has_rust_form or name == "Wav2Vec2CTCTokenizer"):
        files = files_for(name, list(cls.files.values()), usual, f.piece_model("unigram"))
        return files, range(len(f.pieces_of(files[model_file])) if model_file else 30)
    if "vocab.txt" in cls.files.values():
        files = f.word_piece(list(dict.fromkeys([*usual, "[UNK]", "[CLS]", "[SEP]", "[QUESTION]"])), added(usual))
    elif name == "Wav2Vec2CTCTokenizer":
        texts = [*usual[1:], "|", *f.LETTERS, "ch"]
        return {"vocab.json": {text: index for index, text in enumerate(texts)}}, texts
    elif name in PIECE_BPE:
        order = {"pad_id": 0, "eos_id": 1, "bos_id": 2, "unk_id": 3, "bos_piece": "<bos>", "eos_piece": "<eos>"}
        model = f.piece_model(user_defined_symbols=("<u>",), **({} if "Llama" in name else order))
        files = {model_file or "tokenizer.model": model, f.TOKENIZER: f.piece_bpe(model, added(usual))}
    elif model_file is None or name == f.GENERIC:
        prompts = ["<|startoftranscript|>", "<|notimestamps|>"] if name == "WhisperTokenizer" else []
        files = f.byte_bpe(usual + prompts, added(usual))
        if name == "CLIPTokenizer":
            files[f.TOKENIZER]["pre_tokenizer"] = {"type": "Sequence", "pretokenizers": [f.BYTE_LEVEL]}
            files[f.TOKENIZER]["model"]["end_of_word_suffix"] = "</w>"
    else:
        shifted = name.startswith(
            ("XLMRoberta", "MBart", "Camembert", "LayoutXLM", "XGLM", "Nllb", "Seamless", "MLuke")
        )
        symbols = ("[CLS]", "[SEP]", "<cls>", "<sep>")
        order = {"pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1} if name == "PegasusTokenizer" else {}
        model = f.piece_model("unigram", control_symbols=() if shifted else symbols, **order)
        pieces = f.pieces_of(model)
        if shifted:
            pieces = ["<s>", "<pad>", "</s>", "<unk>", *pieces[3:], *cls.languages.split(), "<mask>"]
        files = {model_file: model, f.TOKENIZER: f.unigram(pieces, added(usual))}
    files |= files_for(name, [file for file in cls.files.values() if file.startswith("entity")], usual, None)
    vocab = files[f.TOKENIZER]["model"]["vocab"]
    return files, [item if isinstance(item, str) else item[0] for item in vocab]


def legacy_folder(seed):
    rng = random.Random(seed)
    name = CLASSES[seed % len(CLASSES)]
    cls = (
        classes.named(name, REFERENCES[4]) or classes.named(f"{name}Fast", REFERENCES[4]) or classes.named(name, NEWEST)
    )

    def sometimes(chance):
        return rng.random() < chance

    def flags():
        return {flag: True for flag in ("lstrip", "rstrip", "normalized") if sometimes(0.15)}

    def added(usual):
        texts = [text for text in usual if sometimes(0.8)] + NEW[: rng.randrange(3)]
        return [f.entry(text, special=not sometimes(0.15), **flags()) for text in texts]

    files, vocabulary = vocabulary_files(name, cls, added)
    if name != f.GENERIC and f.TOKENIZER in files and (cls.files or name in PIECE_BPE):
        files = rng.choice([files, f.without(files, f.TOKENIZER), {f.TOKENIZER: files[f.TOKENIZER]}])
    config, legacy_map = {"tokenizer_class": name}, {}
    if name in SETTINGS:
        config |= rng.choice(SETTINGS[name])
    if "extra_ids" in cls.defaults:
        config["extra_ids"] = rng.choice([0, 2])
    for role in ROLES:
        # 5.x builds these classes only around their usual tokens.
        fixed = name.startswith(("Albert", "BigBird", "FNet")) and role in ("cls_token", "sep_token", "unk_token")
        fixed |= name.startswith(("Pegasus", "Nllb")) and role in ("bos_token", "eos_token", "pad_token", "unk_token")
        if sometimes(0.6 if role in cls.defaults else 0.15):
            text = cls.defaults[role] if role in cls.defaults and (fixed or sometimes(0.8)) else rng.choice(NEW)
            if sometimes(0.5):
                config[role] = f.typed(text, **flags()) if sometimes(0.4) else text
            if sometimes(0.7):
                legacy_map[role] = f.map_object(text, **flags()) if sometimes(0.4) else text
    listed = rng.sample(NEW, rng.randrange(4))
    if sometimes(0.4):
        config[f.LIST] = [f.typed(text, **flags()) if sometimes(0.15) else text for text in listed]
    if sometimes(0.5):
        legacy_map[f.LIST] = [f.map_object(text, **flags()) for text in listed] if sometimes(0.15) else listed
    oddities = [
        {f.EXTRA: {}},
        {f.EXTRA: listed},
        {f.EXTRA: {"image_token": "<img>"}},
        {"image_token": "<img>"},
        {"add_bos_token": "Llama" in name or "GPT2" in name},
        {"add_eos_token": True},
        {"tokenizer_file": "/nowhere/tokenizer.json"},
        {"tokenizer_file": None},
        {"add_prefix_space": name.startswith(("Llama", "T5", "Roberta"))},
        {"padding_side": "left", "model_max_length": 77},
    ]
    for oddity in oddities:
        config |= oddity if sometimes(0.05) else {}
    stated = {token["content"]: token["id"] for token in files.get(f.TOKENIZER, {}).get("added_tokens", ())}
    if sometimes(0.4):
        beyond = {text: index for text, index in stated.items() if index >= len(vocabulary)}
        more = [text for text in NEW[: rng.randrange(5)] if text not in beyond]
        files[f.ADDED] = beyond | {text: index for index, text in enumerate(more, len(vocabulary) + len(beyond))}
    if sometimes(0.15):
        config[f.DECODER] = {str(index): f.entry(text, **flags()) for text, index in stated.items() if sometimes(0.9)}
    if sometimes(0.2):
        files["config.json"] = {"model_type": rng.choice(["gpt2", "llama", "bert", "made_up"])}
    return files | {f.CONFIG: config} | ({f.MAP: legacy_map} if sometimes(0.85) else {})
