"""What the benchmarks run on: legacy Hub models, and made-up tokenizers of any size."""

import json
import shutil
from pathlib import Path

LEGACY_MODELS = [
    "openai-community/gpt2",
    "distilbert/distilgpt2",
    "google-t5/t5-small",
    "google/flan-t5-small",
    "google-bert/bert-base-uncased",
    "google-bert/bert-base-cased",
    "google-bert/bert-base-multilingual-cased",
    "distilbert/distilbert-base-uncased",
    "FacebookAI/roberta-base",
    "FacebookAI/xlm-roberta-base",
    "facebook/bart-large-cnn",
    "facebook/bart-large-mnli",
    "dslim/bert-base-NER",
    "intfloat/e5-small-v2",
    "sentence-transformers/all-MiniLM-L6-v2",
    "sentence-transformers/all-mpnet-base-v2",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
]
SMALL_MODELS = [
    "google-t5/t5-small",
    "google/flan-t5-small",
    "google-bert/bert-base-uncased",
    "google-bert/bert-base-cased",
    "distilbert/distilbert-base-uncased",
    "dslim/bert-base-NER",
    "intfloat/e5-small-v2",
    "sentence-transformers/all-MiniLM-L6-v2",
]


def download(models, into):
    from migrator.locations.locate import locate_one

    for model in models:
        folder = Path(into, model.partition("/")[2])
        folder.mkdir(parents=True)
        for name, file in locate_one(f"hf://{model}").open().files.items():
            (folder / name).write_bytes(file.data)
    return Path(into)


def fresh_copy(source, destination):
    shutil.rmtree(destination, ignore_errors=True)
    return Path(shutil.copytree(source, destination))


def byte_level_tables(vocabulary_size):
    texts = [*map(chr, range(33, 289))]
    merges = []
    while len(texts) < vocabulary_size:
        left, right = texts[len(merges) // 200], texts[len(merges) % 200]
        texts.append(left + right)
        merges.append(f"{left} {right}")
    return texts, merges


def legacy_folder(path, vocabulary_size, added_count):
    """A byte-level BPE with no decoder. One added token in ten has a name that no range folds."""
    texts, merges = byte_level_tables(vocabulary_size)
    added = [f"<|slot_{i}|>" if i % 10 else f"<|name_{i * 7919:x}_|>" for i in range(added_count)]
    flags = {"single_word": False, "lstrip": False, "rstrip": False, "normalized": False, "special": True}
    byte_level = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": True}
    tokenizer = {
        "version": "1.0",
        "truncation": None,
        "padding": None,
        "added_tokens": [{"id": i, "content": text, **flags} for i, text in enumerate(added, len(texts))],
        "normalizer": None,
        "pre_tokenizer": byte_level,
        "post_processor": None,
        "decoder": byte_level,
        "model": {"type": "BPE", "vocab": {text: i for i, text in enumerate(texts)}, "merges": merges},
    }
    files = {
        "tokenizer.json": tokenizer,
        "tokenizer_config.json": {"tokenizer_class": "PreTrainedTokenizerFast"},
        "special_tokens_map.json": {"eos_token": added[0], "additional_special_tokens": added[1:]},
    }
    path.mkdir(parents=True)
    for name, value in files.items():
        (path / name).write_text(json.dumps(value, indent=2, ensure_ascii=False), "utf-8")
    return path
