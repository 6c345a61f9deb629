"""Holds the reader's prediction against what a real loader did."""

from itertools import groupby

from migrator.readers.encoder import encoder_for
from migrator.readers.failures import Cause, LoadFailure
from migrator.readers.post_processor import OTHER
from migrator.readers.transformers.probe import SETTINGS
from migrator.readers.transformers.reader import read

TEXTS = [
    "",
    "Hello  world, it is 12 é\n",
    " a b ",
    "a <a> b<b>c [X]  <A> [x]",
    "a <s> b</s> [CLS]<mask> <unk> <|endoftext|>",
]


def _as_decoded(ids, reading):
    """A CTC class drops repeats and padding before it decodes."""
    if reading.cls.name not in ("LasrTokenizer", "ParakeetTokenizer"):
        return ids
    return [token_id for token_id, _ in groupby(ids) if token_id != reading.role_id("pad")]


def mispredicted(folder, loader, seen):
    """{aspect: (predicted, real)} for all that the reader gets wrong. `seen` must be an agreement over TEXTS."""
    try:
        reading = read(folder, loader)
    except LoadFailure as failure:
        is_hollow = seen.get("length", 0) < 20  # transformers 5 may load a class with no vocabulary at all
        return (
            {}
            if "error" in seen or (is_hollow and failure.cause is Cause.FILES_MISSING)
            else {"loads": (str(failure), "loads")}
        )
    if reading.refusal and not reading.is_hollow:
        return {}
    if "error" in seen:
        return {"loads": ("loads", seen["error"])}
    frame = [*reading.automatic_ids.before, *reading.automatic_ids.after]
    adds_space = loader.slow and reading.settings.get("add_prefix_space")  # even to the empty text
    encodes = isinstance(seen["encoding"][""], list)  # some classes take only words with boxes, or need a phonemizer
    pairs = {
        "roles": ({r: t for r, t in reading.roles.items() if t}, {r: t for r, t in seen["roles"].items() if t}),
        "special": (dict.fromkeys(reading.special, True), {text: True for text in seen["special"] if text}),
        "tokens": ({str(i): [token.content, *token.flags] for i, token in reading.table.items()}, seen["tokens"]),
        "settings": ({name: reading.settings.get(name) for name in SETTINGS}, seen["settings"]),
        "frame": (
            {"ids": frame},
            {"ids": frame if OTHER in frame or adds_space or not encodes else seen["encoding"][""]},
        ),
    }
    takes_words = reading.cls.name == "MarkupLMTokenizer"  # `encode` splits a text into nodes first
    if encodes and not takes_words and (encoder := encoder_for(reading)):
        real_ids = {text: ids if isinstance(ids, list) else None for text, ids in seen["encoding"].items()}
        pairs["encoding"] = ({text: encoder.encode(text) for text in real_ids}, real_ids)
        if reading.in_rust:
            texts = {
                text: encoder.decode(_as_decoded(ids, reading)) for text, ids in real_ids.items() if ids is not None
            }
            pairs["decoding"] = (texts, {text: seen["text"][text] for text in texts})
    return {
        f"{aspect}[{key}]": (ours.get(key), real.get(key))
        for aspect, (ours, real) in pairs.items()
        for key in ours | real
        if ours.get(key) != real.get(key)
    }
