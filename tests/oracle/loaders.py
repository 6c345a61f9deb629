"""The five real loaders, each started when it is first asked."""

import os
import re
import sys
from functools import cache, cached_property
from pathlib import Path

import pytest

from migrator.errors import TokmigError
from migrator.formats.folder import Folder
from migrator.readers.transformers.environments import python_for
from migrator.readers.transformers.reader import read_all
from migrator.readers.transformers.real import RealLoader, probe_texts
from migrator.readers.transformers.versions import LOADERS

NAMES = [loader.name for loader in LOADERS]
# Packages that transformers does not install, and the classes that need them. They get environments of their own.
EXTRAS = ("pandas", "rjieba", "sacremoses")
_NEED_EXTRAS = re.compile(rb'"(BioGpt|Flaubert|FSMT|Herbert|RoFormer|Tapas|XLM)Tokenizer(Fast)?"')


@cache
def _why_not_4_44():
    try:
        python_for("4.44")
    except TokmigError as error:
        return None if os.environ.get("TOKMIG_TEST_EVERYTHING") else f"4.44 needs Python 3.11 or 3.12: {error}"


def require(name):
    if name == "4.44" and sys.version_info >= (3, 13) and (reason := _why_not_4_44()):
        pytest.skip(reason)


def is_reading(seen):
    """transformers 5 may load a class with no vocabulary at all, which turns every text into unk."""
    return "error" not in seen and seen["length"] >= 20


class _Loader:
    """One loader, in the plainest environment that has what a folder's class needs."""

    def __init__(self, name, stack):
        self._name, self._stack = name, stack

    @cached_property
    def _plain(self):
        return self._stack.enter_context(RealLoader(self._name))

    @cached_property
    def _with_extras(self):
        loader = self._stack.enter_context(RealLoader(python_for(self._name, EXTRAS)))
        loader.name = self._name  # which says whether it is the slow one
        return loader

    def observe(self, folder, *arguments, **options):
        config = Path(folder, "tokenizer_config.json")
        needs_extras = config.is_file() and _NEED_EXTRAS.search(config.read_bytes())
        return (self._with_extras if needs_extras else self._plain).observe(folder, *arguments, **options)


class RealLoaders:
    def __init__(self, stack):
        self._loaders = {name: _Loader(name, stack) for name in NAMES}

    def __getitem__(self, name):
        require(name)
        return self._loaders[name]

    def encode(self, name, folder, text):
        seen = self[name].observe(folder, [text], vocabulary=False)
        assert "error" not in seen, seen
        return seen["encoding"][text]

    def error(self, name, folder):
        return self[name].observe(folder, vocabulary=False).get("error")

    def watch(self, folder, names=NAMES):
        """Observes the folder now. Calling the result says {loader: aspects} for all that has changed since."""
        readings = read_all(Folder.at(str(folder))).loaded.values()
        hollow = [reading.reader for reading in readings if reading.is_hollow]
        texts = probe_texts(text for reading in readings for text in (*reading.special, *reading.ids))[:200]
        before = {name: self[name].observe(folder, texts) for name in names}
        watched = [name for name in names if is_reading(before[name]) or name in hollow]

        def changes(other=folder):
            after = {name: self[name].observe(other, texts) for name in watched}
            found = {name: [key for key in seen if seen[key] != before[name].get(key)] for name, seen in after.items()}
            return {name: aspects for name, aspects in found.items() if aspects}

        return changes
