"""Holds the reader's prediction against what a real loader did."""

from migrator.readers.failures import Cause, LoadFailure
from migrator.readers.post_processor import OTHER
from migrator.readers.transformers.probe import SETTINGS
from migrator.readers.transformers.reader import read


def mispredicted(folder, loader, seen):
    """{aspect: (predicted, real)} for all that the reader gets wrong. `seen` must have encoded the empty text."""
    try:
        reading = read(folder, loader)
    except LoadFailure as failure:
        is_hollow = seen.get("length", 0) < 20  # transformers 5 may load a class with no vocabulary at all
        return (
            {}
            if "error" in seen or (is_hollow and failure.cause is Cause.FILES_MISSING)
            else {"loads": (str(failure), "loads")}
        )
    if reading.refusal:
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
    return {
        f"{aspect}[{key}]": (ours.get(key), real.get(key))
        for aspect, (ours, real) in pairs.items()
        for key in ours | real
        if ours.get(key) != real.get(key)
    }
