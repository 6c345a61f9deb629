"""Tells rows that training never reached. This imports numpy, so import it only where it is needed.

Such a row has decayed to almost nothing, or it got the same updates as every other unused row, and so lies with them.
"""

import math
from collections.abc import Iterator, Sequence
from typing import BinaryIO

import numpy as np

from migrator.formats.safetensors import Tensor
from migrator.formats.safetensors_rows import Numbers, read_rows

# Shares of an ordinary row's length, and of the distance between two ordinary rows.
_BLANK = 0.02
_SAME = 0.01
_TIGHT = 0.25
# A row that a short fine-tuning has moved is still near its cluster, but many times further out than the rest.
_CLUSTER_RADII = 1.5

_SAMPLE_RUNS, _SAMPLE_RUN_LENGTH = 4, 8
_MOST_PEERS = 64
_BATCH = 256


def _lengths(rows: Numbers) -> Numbers:
    lengths: Numbers = np.linalg.norm(rows, axis=1)
    return lengths


class RowJudge:
    """Holds a table's rows against a small sample of the first `tokens` of them, so as to read little."""

    def __init__(self, stream: BinaryIO, table: Tensor, tokens: int) -> None:
        self._stream, self._table = stream, table
        count = min(tokens, table.shape[0]) or table.shape[0]
        starts = [count * (2 * run + 1) // (2 * _SAMPLE_RUNS) for run in range(_SAMPLE_RUNS)]
        sample = self._rows(sorted({min(start + i, count - 1) for start in starts for i in range(_SAMPLE_RUN_LENGTH)}))
        self.blank_length = _BLANK * float(np.median(_lengths(sample)))
        self._usual_distance = float(np.median(_lengths(sample - np.roll(sample, len(sample) // 2, axis=0))))

    def _rows(self, ids: Sequence[int]) -> Numbers:
        return np.nan_to_num(read_rows(self._stream, self._table, ids).astype(np.float64), posinf=0, neginf=0)

    def _batches(self, ids: Sequence[int]) -> Iterator[tuple[Sequence[int], Numbers]]:
        for start in range(0, len(ids), _BATCH):
            batch = ids[start : start + _BATCH]
            yield batch, self._rows(batch)

    def blank(self, ids: Sequence[int]) -> set[int]:
        return {
            token_id
            for batch, rows in self._batches(ids)
            for token_id, length in zip(batch, _lengths(rows), strict=True)
            if length < self.blank_length
        }

    def twins(self, ids: Sequence[int], peers: Sequence[int]) -> dict[int, int]:
        """For each id whose row is all but the same as a peer's, that peer."""
        peers = peers[:_MOST_PEERS]
        if not (ids and peers):
            return {}
        found: dict[int, int] = {}
        theirs = self._rows(peers)
        for batch, rows in self._batches(ids):
            squared = _lengths(rows)[:, None] ** 2 + _lengths(theirs) ** 2 - 2 * rows @ theirs.T
            is_twin = (squared < (_SAME * self._usual_distance) ** 2) & np.not_equal.outer(batch, peers)
            found |= {i: peers[int(row.argmax())] for i, row in zip(batch, is_twin, strict=True) if row.any()}
        return found if self._usual_distance else {}

    def is_untrained(self, token_id: int, peers: Sequence[int]) -> bool:
        """Beyond doubt, as is needed for a token whose name does not say that it is reserved."""
        return bool(self.blank([token_id]) or self.twins([token_id], peers))

    def _distances_from_cluster(self, ids: Sequence[int], peers: Sequence[int]) -> tuple[dict[int, float], float]:
        """Each row's distance from the centre of `peers`, and their radius. Empty unless they lie close together."""
        if len(peers) < 3 or not ids:
            return {}, 0
        theirs = self._rows(peers[:: math.ceil(len(peers) / _MOST_PEERS)])
        centre = np.median(theirs, axis=0)
        radius = float(np.median(_lengths(theirs - centre)))
        if 2 * radius >= _TIGHT * self._usual_distance:
            return {}, 0
        distances: dict[int, float] = {}
        for batch, rows in self._batches(ids):
            distances |= zip(batch, _lengths(rows - centre).tolist(), strict=True)
        return distances, radius

    def untrained_slots(self, slots: Sequence[int], spare: Sequence[int]) -> set[int]:
        """Of the reserved slots, which may well have been used. `spare` are the rows that have no token."""
        peers = slots if len(slots) >= 3 else [*slots, *spare]
        distances, radius = self._distances_from_cluster(slots, peers)
        reach = _CLUSTER_RADII * radius + _SAME * self._usual_distance
        clustered = {token_id for token_id, distance in distances.items() if distance <= reach}
        return self.blank(slots) | set(self.twins(slots, peers)) | clustered

    def trained_spares(self, ids: Sequence[int], spare: Sequence[int]) -> set[int]:
        """Of these rows with no token, those far from all the rest: the tokenizer has lost their tokens."""
        distances, _ = self._distances_from_cluster(ids, spare)
        far = [token_id for token_id, distance in distances.items() if distance > _TIGHT * self._usual_distance]
        return set(far) - self.blank(far)
