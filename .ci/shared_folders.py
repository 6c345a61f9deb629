"""The real folders and the judges that lie beside the checkout."""

import importlib.machinery
import importlib.util
import os
import shutil
from functools import cache
from pathlib import Path

SHARED = Path(os.environ.get("TOKMIG_TEST_SHARED") or Path(__file__).resolve().parents[2] / "shared")
CORPORA = ["corpus", "corpus-wide"]


def copy_of(name):
    return Path(shutil.copytree(SHARED / name, Path(name).name, copy_function=shutil.copyfile)).resolve()


@cache
def agree():
    """The judge of portability, as a module."""
    source = importlib.machinery.SourceFileLoader("agree", str(SHARED / "judge/agree"))
    module = importlib.util.module_from_spec(importlib.util.spec_from_loader("agree", source))
    source.exec_module(module)
    return module
