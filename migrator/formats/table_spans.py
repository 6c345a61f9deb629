"""Where the vocabulary and the merges lie in the bytes of a `tokenizer.json`."""

import re
from collections.abc import Iterator
from itertools import product

import msgspec

from migrator.errors import FileError
from migrator.formats import jsontext

# By key of the model: where its value starts and ends.
Spans = dict[str, tuple[int, int]]


class _Model(msgspec.Struct):
    vocab: msgspec.Raw
    merges: msgspec.Raw = msgspec.Raw()


class _Outline(msgspec.Struct):
    model: _Model


_OUTLINE = msgspec.json.Decoder(_Outline)
_ANY_VALUE = msgspec.json.Decoder(msgspec.Raw)
_KEYS = {"vocab": re.compile(rb'"vocab"\s*:\s*'), "merges": re.compile(rb'"merges"\s*:\s*')}
# As `tokenizers` lays the file out: the model comes last, and ends with its tables and perhaps a few plain options.
_USUAL_END = re.compile(rb'[^,\s]\s*[]}]((?:\s*,\s*"\w+"\s*:\s*[\w.]+)*\s*}\s*}\s*)$')
_MERGES_AFTER_VOCAB = re.compile(rb'}\s*,\s*"merges"\s*:\s*(?=\[)')
_LIST_AFTER_COLON = re.compile(rb":\s*\[")
_WORTH_A_SHORTCUT = 100_000


def candidates(data: bytes, place: str) -> Iterator[Spans]:
    """Spans that each hold one JSON value. The right ones leave a file in which they are the model's."""
    if len(data) > _WORTH_A_SHORTCUT and not _looks_damaged(data) and (spans := _by_their_ends(data)):
        yield spans
    yield from _by_parsing(data, place)


def _looks_damaged(data: bytes) -> bool:
    """A broken download leaves zeros, and a merge leaves markers. Either would shift the pieces that follow."""
    brackets = jsontext.positions(data, b"<", 1, len(data))
    return b"\0" in data or any(data.startswith(b"\n<<<<<<<", at - 1) for at in brackets)


def _by_parsing(data: bytes, place: str) -> Iterator[Spans]:
    try:
        model = _OUTLINE.decode(data).model
    except (msgspec.DecodeError, RecursionError, UnicodeDecodeError) as error:
        jsontext.explain(data, place)
        raise FileError(f"this is not a tokenizer's JSON ({error})", place, "Export it again") from None
    tables = {part: raw for part, raw in (("vocab", model.vocab), ("merges", model.merges)) if len(raw)}

    def copies_of(part: str) -> list[tuple[int, int]]:
        starts = (key.end() for key in _KEYS[part].finditer(data))
        return [(start, start + len(tables[part])) for start in starts if data.startswith(tables[part], start)][:4]

    for spans in product(*map(copies_of, tables)):
        yield dict(zip(tables, spans, strict=True))


def _by_their_ends(data: bytes) -> Spans | None:
    """Finds the tables without reading through them, which would be a third of a migration."""
    tail = _USUAL_END.search(data, len(data) - 200)
    key = _KEYS["vocab"].match(data, max(data.find(b'"vocab"'), 0))
    if not (tail and key):
        return None
    start, end = key.end(), tail.start(1)
    spans = {"vocab": (start, end)}
    if data.startswith(b"{", start) and data.startswith(b"]", end - 1):
        for brace in jsontext.positions(data, b"}", start, end):
            if merges := _MERGES_AFTER_VOCAB.match(data, brace):
                spans = {"vocab": (start, brace + 1), "merges": (merges.end(), end)}
                break
    return spans if all(_is_one_value(data, *span) for span in spans.values()) else None


def _is_one_value(data: bytes, start: int, end: int) -> bool:
    """If the span took in further members, the last one's value would start inside it and end where it ends."""
    brackets = data[start : start + 1] + data[end - 1 : end]
    if brackets == b"{}":
        inner = list(jsontext.positions(data, b"{", start + 1, end))
    elif brackets == b"[]":
        colons = jsontext.positions(data, b":", start, end)
        inner = [colon + 1 for colon in colons if _LIST_AFTER_COLON.match(data, colon)]
    else:
        return False
    view = memoryview(data)
    return not any(_is_json(view[at:end]) for at in inner)


def _is_json(data: memoryview) -> bool:
    try:
        _ANY_VALUE.decode(data)
    except msgspec.DecodeError:
        return False
    except RecursionError:
        pass  # it may be, so the full parse must tell
    return True
