"""Safetensors files with new rows, as parts to stream. This imports numpy, so import it only where it is needed."""

from collections.abc import Iterator
from concurrent.futures import Future
from functools import cached_property, partial
from itertools import groupby

import numpy as np

from migrator.edits.weights.row_means import start_means
from migrator.edits.weights.starting_rows import StartingRows
from migrator.formats import jsontext
from migrator.formats.large_file import Span, StreamedFile
from migrator.formats.safetensors import FLOAT_BYTES, Tensor, header_bytes
from migrator.formats.safetensors_rows import as_bytes, read_rows
from migrator.limits import MEGABYTE
from migrator.readers.weights.embeddings import Embeddings
from migrator.readers.weights.token_tensors import TokenTensor


class GrownFiles:
    """Tables of the model's full length get `added` more rows. No row is worked out until a file is streamed."""

    def __init__(self, embeddings: Embeddings, plan: StartingRows, added: int, blank_length: float) -> None:
        self._embeddings, self._plan, self._added, self._blank_length = embeddings, plan, added, blank_length
        self._checkpoint = embeddings.checkpoint
        self._changed = {one.name: one for one in embeddings.tensors} if plan.fresh or added else {}

    def streamed(self) -> dict[str, StreamedFile]:
        return {file: self._streamed(file) for file in self._checkpoint.files}

    def index(self) -> dict[str, bytes]:
        """The shard index, with its totals brought up to date."""
        if (index := self._checkpoint.index) is None:
            return {}
        totals = index.json.get("metadata")
        if not (self._added and isinstance(totals, dict)):
            return {index.name: index.utf8}
        growth = [(one, self._grown(one.tensor).length - one.tensor.length) for one in self._changed.values()]
        totals = totals | {"total_size": sum(self._grown(tensor).length for tensor in self._checkpoint.tensors)}
        if type(totals.get("total_parameters")) in (int, float):
            # `final_logits_bias` is a buffer, which transformers does not count.
            counted = [(one, size) for one, size in growth if not one.name.endswith("final_logits_bias")]
            totals["total_parameters"] += sum(size // FLOAT_BYTES[one.tensor.dtype] for one, size in counted)
        return {index.name: jsontext.encode(jsontext.edited(index.text, index.json, index.json | {"metadata": totals}))}

    def _grown(self, tensor: Tensor) -> Tensor:
        if (one := self._changed.get(tensor.name)) is None:
            return tensor
        shape = list(tensor.shape)
        shape[one.axis] += self._added
        return tensor._replace(shape=tuple(shape), length=tensor.length // one.rows * shape[one.axis])

    def _streamed(self, file: str) -> StreamedFile:
        header = self._checkpoint.header(file)
        if self._changed.keys().isdisjoint(tensor.name for tensor in header.tensors):
            return StreamedFile(header.file_size, lambda: iter([Span(self._path(file), 0, header.file_size)]))
        grown = list(map(self._grown, header.tensors))
        opening = header_bytes(grown, header.metadata)
        size = len(opening) + sum(tensor.length for tensor in grown)
        return StreamedFile(size, partial(self._parts, file, opening))

    def _path(self, file: str) -> str:
        return self._checkpoint.files[file].path()

    def _parts(self, file: str, opening: bytes) -> Iterator[bytes | Span]:
        yield opening
        tensors = self._checkpoint.header(file).tensors
        for is_changed, neighbours in groupby(tensors, key=lambda tensor: tensor.name in self._changed):
            run = list(neighbours)
            if is_changed:
                tables = (table for tensor in run for table in _by_row(self._changed[tensor.name]))
                yield from (part for table in tables for part in self._table_parts(table))
            else:
                yield Span(self._path(file), run[0].start, sum(tensor.length for tensor in run))

    def _table_parts(self, table: Tensor) -> Iterator[bytes | Span]:
        path, rows = self._path(table.file), table.shape[0]
        row_bytes = table.length // rows
        mean = self._means[table].result
        copied = 0
        for token_id in [*sorted(i for i in self._plan.fresh if i < rows), rows]:
            if token_id > copied:
                yield Span(path, table.start + copied * row_bytes, (token_id - copied) * row_bytes)
            if token_id < rows:
                yield self._from_words(table, token_id) or mean()
            copied = token_id + 1
        step = max(1, MEGABYTE // row_bytes)
        appended = range(rows, rows + self._added)
        for start in range(0, len(appended), step):
            yield b"".join(self._from_words(table, token_id) or mean() for token_id in appended[start : start + step])

    def _from_words(self, table: Tensor, token_id: int) -> bytes | None:
        ids = [i for i in self._plan.from_words.get(token_id, ()) if i < table.shape[0]]
        if not ids:
            return None
        with open(self._path(table.file), "rb") as stream:
            return as_bytes(read_rows(stream, table, ids).mean(axis=0, dtype=np.float64), table.dtype)

    @cached_property
    def _means(self) -> dict[Tensor, Future[bytes]]:
        paths = {table: self._path(table.file) for one in self._changed.values() for table in _by_row(one)}
        return start_means(paths, self._plan.untrained, self._blank_length)


def _by_row(one: TokenTensor) -> list[Tensor]:
    """A tensor with a column for each token is, in the file, a series of vectors with a number for each."""
    tensor = one.tensor
    if one.axis == 0:
        return [tensor]
    length = one.rows * FLOAT_BYTES[tensor.dtype]
    starts = range(tensor.start, tensor.start + tensor.length, length)
    return [tensor._replace(shape=(one.rows,), start=start, length=length) for start in starts]
