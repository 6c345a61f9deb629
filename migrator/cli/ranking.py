"""A batch's results, worst first. They wait in scratch files, so that memory does not grow with the batch."""

import json
from collections.abc import Iterator
from typing import IO

import msgspec

from migrator.results import Result


def _rank(result: Result) -> tuple[bool, ...]:
    severities = {finding.severity for finding in result.findings or ()}
    return result.failed, "error" in severities, "warning" in severities, result.portable is False


class Ranking:
    """Results of one rank keep their order. `readers` are all that any result names."""

    def __init__(self) -> None:
        self._files: dict[tuple[bool, ...], IO[str]] = {}
        self.readers: list[str] = []
        self.count = 0

    def add(self, result: Result) -> None:
        rank = _rank(result)
        if rank not in self._files:
            import tempfile

            self._files[rank] = tempfile.SpooledTemporaryFile(2**20, "w+", encoding="ascii")  # noqa: SIM115
        self._files[rank].write(json.dumps(msgspec.to_builtins(result) | {"diff": ""}) + "\n")
        self.readers += [reader for reader in result.readers if reader not in self.readers]
        self.count += 1

    def __iter__(self) -> Iterator[Result]:
        for rank in sorted(self._files, reverse=True):
            self._files[rank].seek(0)
            for line in self._files[rank]:
                yield msgspec.convert(json.loads(line), Result)
