"""A SentencePiece model as one class numbers it and, for BPE, as one converter derives merges from it."""

from functools import cached_property
from typing import Literal, NamedTuple

from migrator.formats.folder import File, same_bytes
from migrator.formats.jsontext import Json
from migrator.formats.sentencepiece_model import NORMAL, SentencePieceModel
from migrator.formats.vocabulary import Merge, Vocabulary, by_position, splits

# SentencePiece has scores and no merges. Converters rank merges by the score of what they make, by its id, or by
# the score among ordinary pieces alone.
MergeOrder = Literal["score", "id", "ordinary score"]


class PieceLayout(NamedTuple):
    """`before` take the place of the first `skipped` pieces, and `after` follow the last."""

    before: tuple[str, ...] = ()
    skipped: int = 0
    after: tuple[str, ...] = ()
    # (a piece, the text that it goes by instead)
    respelt: tuple[tuple[str, str], ...] = ()
    # Pieces such as `1,` are made unlikely, so that a comma after a number stands alone.
    parts_number_and_comma: bool = False


class PieceVocabulary(Vocabulary):
    def __init__(self, file: File, layout: PieceLayout | None = None, merge_order: MergeOrder | None = None) -> None:
        super().__init__()
        self.file, self.layout, self._merge_order = file, layout or PieceLayout(), merge_order

    @property
    def model(self) -> SentencePieceModel:
        return self.file.parsed(SentencePieceModel)

    def with_names(self, respelt: tuple[tuple[str, str], ...]) -> "PieceVocabulary":
        return PieceVocabulary(self.file, self.layout._replace(respelt=respelt), self._merge_order)

    @cached_property
    def texts(self) -> list[str]:
        """In id order."""
        layout, pieces = self.layout, self.model.pieces
        if respelt := dict(layout.respelt):
            pieces = [respelt.get(piece, piece) for piece in pieces]
        return [*layout.before, *pieces[layout.skipped :], *layout.after]

    @cached_property
    def ids(self) -> dict[str, int]:
        is_plain = self.layout[:4] == PieceLayout()[:4]
        return self.file.parsed(_piece_ids) if is_plain else by_position(self.texts)

    @cached_property
    def size(self) -> int:
        return len(self.layout.before) + len(self.model) - self.layout.skipped + len(self.layout.after)

    @cached_property
    def scored(self) -> list[tuple[str, float]]:
        """Each piece with its score, in id order."""
        layout, scores = self.layout, self.model.scores[self.layout.skipped :]
        if layout.parts_number_and_comma:
            pieces = zip(self.model.pieces[layout.skipped :], scores, strict=True)
            scores = [score - 100 * (piece[-1:] == "," and piece[-2:-1].isdigit()) for piece, score in pieces]
        # Fillers such as `<unk_5>` must never be chosen for ordinary text.
        before = [-100.0 if text.startswith(("<unk_", "<unk>NOTUSED")) else 0.0 for text in layout.before]
        return list(zip(self.texts, [*before, *scores, *[0.0] * len(layout.after)], strict=True))

    @cached_property
    def scores(self) -> dict[str, float]:
        return {} if self._merge_order else dict(self.scored)

    @cached_property
    def merges(self) -> list[Merge] | None:
        if self._merge_order is None:
            return None
        known = self.file.parsed(_piece_ids) | {new: 0 for _, new in self.layout.respelt}
        scored = self.scored
        if self._merge_order == "ordinary score":
            scored = [entry for entry, kind in zip(scored, self.model.types, strict=True) if kind == NORMAL]
            known = dict.fromkeys(dict(scored), 0)
            return [merge for text, _ in sorted(scored, key=lambda entry: -entry[1]) for merge in splits(text, known)]
        if self._merge_order == "id":
            return [merge for text in self.model.pieces for merge in splits(text, known)]
        ranked = [
            (score, len(left), len(right), left, right) for t, score in scored for left, right in splits(t, known)
        ]
        return [(left, right) for *_, left, right in sorted(ranked, key=lambda entry: entry[:3], reverse=True)]

    @property
    def options(self) -> Json:
        return {"SentencePiece options": self.model.options, "SentencePiece symbols": dict(self.model.symbols)}

    def is_copy_of(self, other: Vocabulary) -> bool:
        return (
            isinstance(other, PieceVocabulary)
            and (self.layout, self._merge_order) == (other.layout, other._merge_order)
            and same_bytes(self.file, other.file)
        )


def _piece_ids(file: File) -> dict[str, int]:
    return by_position(file.parsed(SentencePieceModel).pieces)
