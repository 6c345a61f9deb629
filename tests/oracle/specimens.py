"""The smallest files that each tokenizer class can be built from.

Also runs inside a transformers version's environment, so it imports nothing from tokmig.
"""

import io
import json
from functools import cache

import sentencepiece

LETTERS = "abcdefghijklmnopqrstuvwxyz"
SENTENCES = ["hello world, it is a b.", "the quick brown fox jumps over the lazy dog", "a b c hello there"]
_FIXED = {
    "merges.txt": "#version: 0.2\nh e\n",
    "bpe.codes": "h e 1\n",
    "entity_vocab.json": {"[PAD]": 0, "[UNK]": 1, "[MASK]": 2, "[MASK2]": 3},
    "emoji.json": {"emoji": {}, "emoji_inv": {}},
    "byte_maps.json": {"decompose_map": {}, "merge_map": {}},
    "word_shape.json": {"[UNK]": 0},
    "word_pronunciation.json": {"[UNK]": 0},
}


@cache
def piece_model(model_type="bpe", **options):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(SENTENCES),
        model_writer=model,
        model_type=model_type,
        hard_vocab_limit=False,
        minloglevel=3,
        **{"vocab_size": 310 if options.get("byte_fallback") else 50, "normalization_rule_name": "identity"}
        | {name: list(value) if isinstance(value, tuple) else value for name, value in options.items()},
    )
    return model.getvalue()


def class_files(file_names, special, pieces):
    """{name: bytes} for a class that reads these files. `pieces` stands for any SentencePiece model."""
    texts = list(dict.fromkeys([*special, *LETTERS, "he", ".", "|", "▁"]))
    counted = "".join(f"{text} 1\n" for text in texts if text not in special)
    files = {}
    for name in file_names:
        if name.endswith((".model", ".spm")):
            contents = pieces
        elif name == "dict.txt" or (name == "vocab.txt" and "bpe.codes" in file_names):
            contents = counted
        elif name in ("vocab.txt", "prophetnet.tokenizer"):
            contents = "".join(f"{text}\n" for text in texts)
        elif name in ("vocab.json", "vocab-src.json", "vocab-tgt.json"):
            contents = {text: index for index, text in enumerate(texts)}
        elif (contents := _FIXED.get(name)) is None:
            continue
        text = json.dumps(contents) if isinstance(contents, dict) else contents
        files[name] = text if isinstance(text, bytes) else text.encode()
    return files


def files_for(class_name, file_names, special, pieces):
    """As `class_files`, for a class that may mean something else by a file's name."""
    if class_name == "XLMProphetNetTokenizer":
        return {"prophetnet.tokenizer": pieces}
    return class_files(file_names, special, pieces)
