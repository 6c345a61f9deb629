"""What `verify` compares beyond the readings: merges, scores and the rest of tokenizer.json."""

from itertools import zip_longest
from typing import Any

from migrator.compare.differences import Unequal
from migrator.formats import names
from migrator.formats.folder import Folder
from migrator.formats.vocabulary import JsonVocabulary, merges_of
from migrator.readers.post_processor import stated_pair
from migrator.readers.transformers import sources
from migrator.readers.transformers.loader_reading import LoaderReading
from migrator.readers.transformers.sources import PieceVocabulary


def reads_tokenizer_json(folder: Folder, reading: LoaderReading) -> bool:
    file = sources.tokenizer_json(folder)
    return file is not None and reading.vocabulary is file.vocabulary


def add_model_rows(rows: Unequal, old: tuple[Folder, LoaderReading], new: tuple[Folder, LoaderReading]) -> None:
    if not (old[1].knows_vocabulary and new[1].knows_vocabulary):
        return
    one, other = _merges(*old), _merges(*new)
    if one is not None and other is not None and one != other:
        at = next(i for i, (left, right) in enumerate(zip_longest(one, other)) if left != right)
        rows.add("merges", *({"number of merges": len(m), f"merge {at + 1}": m[at : at + 1]} for m in (one, other)))
    if not old[1].vocabulary.is_copy_of(new[1].vocabulary):
        scores = _scores(old[1]), _scores(new[1])
        shared = [piece for piece, score in scores[0].items() if abs(scores[1].get(piece, score) - score) > 1e-4]
        rows.add("score", *({f"score of {piece!r}": side[piece] for piece in shared} for side in scores))
    details = _details(*old), _details(*new)
    rows.add("pipeline detail", *({key: side[key] for key in details[0] if key in details[1]} for side in details))


def _merges(folder: Folder, reading: LoaderReading) -> list[str] | None:
    if reads_tokenizer_json(folder, reading) and (file := sources.tokenizer_json(folder)):
        return file.merges
    return folder[names.MERGES].parsed(merges_of) if names.MERGES in folder else None


def _scores(reading: LoaderReading) -> dict[str, float]:
    """Of ordinary pieces. Converters give the special ones a score of their own choosing."""
    vocabulary = reading.vocabulary
    if isinstance(vocabulary, PieceVocabulary):
        pairs = list(zip(vocabulary.model.pieces, vocabulary.model.scores, strict=True))
    elif isinstance(vocabulary, JsonVocabulary) and isinstance(vocabulary.entries, list):
        pairs = vocabulary.entries
    else:
        pairs = []
    return {piece: score for piece, score in pairs if piece not in reading.ids}


def _details(folder: Folder, reading: LoaderReading) -> dict[str, Any]:
    """Compared only where both sides have them."""
    if isinstance(reading.vocabulary, PieceVocabulary):
        model = reading.vocabulary.model
        return {"SentencePiece options": model.options, "SentencePiece symbols": dict(model.symbols)}
    file = sources.tokenizer_json(folder)
    if file is None or not reads_tokenizer_json(folder, reading):
        return {}
    model = file.document["model"]
    details = {key: file.document.get(key) or "none" for key in ("padding", "truncation")}
    if not reading.cls.rebuilds:
        details |= {
            f"model's {key}": model.get(key) or "none"
            for key in ("unk_token", "unk_id", "fuse_unk", "max_input_chars_per_word")
        }
    if not (reading.cls.automatic_roles or reading.cls.follows_add_flags):
        details["template for pairs"] = stated_pair(file) or "none"
    return details
