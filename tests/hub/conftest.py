"""The real client, oldest and newest, against a mock on loopback."""

import os
import subprocess
import sys

import pytest

from tests import folders as f
from tests.cli.oldest import ROOT, python_with_oldest
from tests.hub.mock import Hub

TOKEN = "hf_" + "s3cr3t" * 6


@pytest.fixture(scope="module", params=["oldest", "newest"])
def python(request):
    return sys.executable if request.param == "newest" else python_with_oldest()


@pytest.fixture
def hub(make):
    legacy = f.snapshot(make(f.generic(files={f.MAP: {"eos_token": "<e>"}, "model.safetensors": b"weights"})))
    server = Hub(
        {
            "org/a": legacy,
            "org/done": f.snapshot(make(f.generic({f.DECODER: {}}))),
            "org/gated": legacy,
            "org/pipeline": {f"{part}/{name}": data for part in ("tok", "tok_2") for name, data in legacy.items()},
            "org/vision": {"config.json": b"{}"},
        }
    )
    server.gated.add("org/gated")
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def run(python, hub, tmp_path):
    def run(*arguments, answer="", program=("-m", "migrator")):
        settings = {"HF_ENDPOINT": hub.url, "HF_HOME": str(tmp_path / "hf"), "HF_TOKEN": TOKEN, "PYTHONPATH": str(ROOT)}
        settings |= {"NO_PROXY": "127.0.0.1", "HF_HUB_DISABLE_TELEMETRY": "1"}
        command = [python, *program, *arguments]
        done = subprocess.run(command, input=answer, capture_output=True, text=True, env=os.environ | settings)
        assert TOKEN not in done.stdout + done.stderr and "Traceback" not in done.stderr
        return done

    return run
