"""Real transformers with PyTorch. The one PyTorch install serves each version, through PYTHONPATH."""

import json
import os
import tempfile
from functools import cache
from pathlib import Path

from migrator.readers.transformers.environments import python_for
from tests.oracle.consumers import last_json, need

VERSIONS = ("4.57", "5.27")


@cache
def packages_of(python):
    return last_json(python, "-c", "import json, sysconfig; print(json.dumps(sysconfig.get_path('purelib')))")


def with_packages(pythons, *arguments):
    """Runs the Python that has PyTorch, with the packages of these others ahead of its own."""
    torch = need(os.environ.get("TOKMIG_TEST_TORCH"), "TOKMIG_TEST_TORCH")
    path = os.pathsep.join(map(packages_of, pythons))
    return last_json(torch, "-P", *arguments, env=os.environ | {"PYTHONPATH": path})


def in_torch(version, calls):
    """`calls` is {label: [function of in_torch.py, *arguments]}, all made in one process."""
    with tempfile.TemporaryDirectory() as scratch:
        request = Path(scratch, "calls.json")
        request.write_text(json.dumps(calls, default=str))
        return with_packages([python_for(version)], Path(__file__).with_name("in_torch.py"), request)
