"""`python -m benchmarks [PART]...` prints the tables of docs/performance.md."""

import compileall
import os
import platform
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import migrator

PARTS = ["against_transformers", "gguf_files", "weights", "scaling", "counts", "trees"]

# transformers' environments are compiled when they are made.
compileall.compile_dir(Path(migrator.__file__).parent, quiet=1)
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
print(f"Python {platform.python_version()}, {platform.system()} on {platform.machine()}, {os.cpu_count()} cores\n")
with tempfile.TemporaryDirectory() as scratch:
    os.environ["XDG_STATE_HOME"] = os.path.join(scratch, "state")
    for part in sys.argv[1:] or PARTS:
        import_module(f"benchmarks.{part}").report(Path(scratch))
