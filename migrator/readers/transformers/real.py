"""Asks a real transformers release, in a subprocess, how it reads a folder."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterable
from typing import Self

from migrator.errors import TokmigError
from migrator.formats.jsontext import Json
from migrator.readers.transformers.environments import python_for

_SENTENCES = ("Hello world, it is a b.", " a  b\nc\té 1 你好")
_MOST_PROBED = 200


def probe_texts(tokens: Iterable[str]) -> list[str]:
    """Texts that show how each token splits, strips and normalises."""
    found = list(dict.fromkeys(tokens))
    if len(found) > _MOST_PROBED:
        found = found[: _MOST_PROBED // 2] + found[-_MOST_PROBED // 2 :]
    return [*_SENTENCES, *(text for t in found for text in (f"a {t} b", f"a{t}b", f"{t}  {t.upper()} {t.lower()}"))]


class RealLoader:
    """`loader` is a release such as `4.57` or `4.57-slow`, or the path of a Python that has transformers."""

    def __init__(self, loader: str) -> None:
        self.name = loader
        self._errors = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115 - closed with the process
        command = [python_for(loader), "-I", os.path.join(os.path.dirname(__file__), "probe.py")]
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=self._errors, text=True)

    def observe(
        self,
        folder: str | os.PathLike[str],
        texts: Iterable[str] = (),
        vocabulary: bool = True,
        agreement: bool = False,
        meanings: bool = False,
    ) -> Json:
        """What the loader makes of the folder, or {"error": why it cannot read it}.

        `agreement` adds what loaders are held against one another by: plain decoding, a pair and the roles' ids.
        `meanings` adds every id with its text.
        """
        assert self._process.stdin and self._process.stdout
        slow = self.name.endswith("-slow")
        job = {
            "folder": os.path.abspath(folder),
            "slow": slow,
            "texts": list(texts),
            "vocabulary": vocabulary,
            "agreement": agreement,
            "meanings": meanings,
        }
        try:
            print(json.dumps(job), file=self._process.stdin, flush=True)
            seen: Json = json.loads(self._process.stdout.readline())
        except (BrokenPipeError, json.JSONDecodeError):
            self._process.wait()
            self._errors.seek(0)
            last_line = self._errors.read().strip().rpartition("\n")[2]
            raise TokmigError(f"transformers could not be run ({last_line})", self.name) from None
        return seen

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.communicate()
        self._errors.close()
