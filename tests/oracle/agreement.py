"""Whether the real readers agree with one another, which is what `portable` claims."""

import json
from pathlib import Path

import tokenizers

from migrator.readers.transformers.real import probe_texts
from migrator.readers.transformers.versions import DEFAULT_LOADERS
from tests import folders as f

# None of these is among the texts that tokmig tries.
TEXTS = [
    "Hello there,  the quick fox isn't 1234567 lazy dogs! ",
    " \tfor i in range(10):\n\n    print(i)\r\n",
    "Übermäßig Ｗｉｄｅ ﬂuß señor o\u0308 Ελλάδα Жизнь 東京タワー 한국어 ภาษาไทย हिन्दी 🎉",  # noqa: RUF001
]
_PARTS = ("encoding", "text", "pair", "role_ids", "length")


def texts_for(folder):
    def strings(value):
        if isinstance(value, dict):
            return [text for key, item in value.items() for text in (key, *strings(item))]
        return [text for item in value for text in strings(item)] if isinstance(value, list) else [value]

    files = [Path(folder, name) for name in (f.CONFIG, f.MAP, f.ADDED)]
    found = strings([json.loads(file.read_bytes()) for file in files if file.exists()])
    return TEXTS + probe_texts(text for text in found if isinstance(text, str) and text.startswith(("<", "[")))[:60]


def seen_by(real, name, folder, texts):
    seen = real[name].observe(folder, texts, vocabulary=False, agreement=True)
    return seen if "error" in seen else {part: seen[part] for part in _PARTS}


def alone(folder, texts):
    def ids(text):
        try:
            return tokenizer.encode(text).ids
        except Exception:
            return "raises Exception"

    tokenizer = tokenizers.Tokenizer.from_file(str(Path(folder, f.TOKENIZER)))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return {text: ids(text) for text in texts}


def dissenters(real, folder, reference, texts):
    """{reader: the parts in which it differs from `reference`, an earlier `seen_by`}."""
    found = {}
    for loader in DEFAULT_LOADERS:
        seen = seen_by(real, loader.name, folder, texts)
        found[loader.name] = [part for part in _PARTS if seen.get(part) != reference[part]]
    is_there = Path(folder, f.TOKENIZER).exists()
    found[f.TOKENIZER] = [] if is_there and alone(folder, texts) == reference["encoding"] else ["encoding"]
    return {reader: parts for reader, parts in found.items() if parts}
