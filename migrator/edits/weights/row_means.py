"""The mean of each table's trained rows. This imports numpy, so import it only where it is needed."""

from collections.abc import Collection, Mapping
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from migrator.formats.safetensors import FLOAT_BYTES, Tensor
from migrator.formats.safetensors_rows import as_bytes, blocks_of_rows


def start_means(
    paths: Mapping[Tensor, str], untrained: Collection[int], blank_length: float
) -> dict[Tensor, Future[bytes]]:
    """Each table's mean row, worked out in a thread while the files are being copied.

    The first table is the main one. Its rows that are shorter than `blank_length` are left out of every mean.
    """
    main, *others = paths
    is_trained = np.zeros(max(table.shape[0] for table in paths), dtype=bool)
    is_trained[: main.shape[0]] = True
    is_trained[sorted(untrained)] = False
    # One worker, so that the main table has been judged before the others are read.
    worker = ThreadPoolExecutor(max_workers=1)
    means = {main: worker.submit(_mean, paths[main], main, is_trained, blank_length)}
    means |= {table: worker.submit(_mean, paths[table], table, is_trained, 0) for table in others}
    worker.shutdown(wait=False)
    return means


def _mean(path: str, table: Tensor, is_trained: NDArray[np.bool_], blank_length: float) -> bytes:
    """Strikes the rows that prove to be blank or not finite from `is_trained`."""
    rows = table.shape[0]
    total = np.zeros(table.length // rows // FLOAT_BYTES[table.dtype])
    with open(path, "rb") as stream, np.errstate(all="ignore"):
        for first, block in blocks_of_rows(stream, table):
            squared_lengths = np.einsum("ij,ij->i", block, block)
            counts = is_trained[first : first + len(block)]
            counts &= np.isfinite(squared_lengths) & (squared_lengths >= blank_length**2)
            total += (block if counts.all() else block[counts]).sum(axis=0)
    return as_bytes(total / max(1, int(is_trained[:rows].sum())), table.dtype)
