"""Through the real client, oldest and newest, against a mock on loopback."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import migrator
from migrator.readers.transformers.environments import environment
from tests import folders as f
from tests.hub.mock import COMMIT, Hub

ROOT = Path(migrator.__file__).parent.parent
TOKEN = "hf_" + "s3cr3t" * 6


@pytest.fixture(scope="module", params=["oldest", "newest"])
def python(request):
    if request.param == "newest":
        return sys.executable
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    oldest = [line.replace(">=", "==").partition(",")[0] if "huggingface" in line else line for line in needed]
    return environment("-".join(line for line in oldest if "==" in line).replace("==", "-"), oldest)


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
    def run(*arguments, answer=""):
        settings = {"HF_ENDPOINT": hub.url, "HF_HOME": str(tmp_path / "hf"), "HF_TOKEN": TOKEN, "PYTHONPATH": str(ROOT)}
        settings |= {"NO_PROXY": "127.0.0.1", "HF_HUB_DISABLE_TELEMETRY": "1"}
        command = [python, "-m", "migrator", *arguments]
        done = subprocess.run(command, input=answer, capture_output=True, text=True, env=os.environ | settings)
        assert TOKEN not in done.stdout + done.stderr and "Traceback" not in done.stderr
        return done

    return run


def statuses(done):
    return {
        line["path"].removeprefix("hf://org/"): line["status"] for line in map(json.loads, done.stdout.splitlines())
    }


def test_an_organisation_is_listed_page_by_page_and_saved_without_weights(run, hub, tmp_path):
    hub.limited += ["cursor=2", "HEAD /org/a/"]
    done = run("migrate", "hf://org/*", "--out", "out", "--json")
    assert statuses(done) == {
        "a": "migrated",
        "done": "unchanged",
        "gated": "failed",
        "pipeline/tok": "migrated",
        "pipeline/tok_2": "migrated",
    }
    assert done.returncode == 2 and "is gated" in done.stdout and hub.limited == []
    assert f.ids_in(f.load(tmp_path / "out/pipeline/tok_2" / f.CONFIG)) == {"<e>": 260}
    assert [request for request in hub.requests if "safetensors" in request or request.startswith("POST")] == []


def test_with_neither_out_nor_pr_it_only_reports_and_goes_on_past_a_missing_repository(run, hub):
    done = run("migrate", "hf://org/missing", "hf://org/a@v1")
    assert done.stdout == "would migrate hf://org/a@v1\n" and "no such repository" in done.stderr
    assert hub.pull_requests == [] and any("/revision/v1" in request for request in hub.requests)


def test_the_reading_commands_take_a_hub_path(run):
    assert "<e>" in run("show", "hf://org/pipeline/tok").stdout
    assert 'base: "hf://org/a"' in run("extract", "hf://org/a").stdout
    assert run("verify", "hf://org/a", "hf://org/done").returncode == 1
    assert "decoder-missing" in run("check", "hf://org/a").stdout


def test_one_pull_request_a_repository_and_no_duplicate(run, hub):
    hub.limited += ["POST .*/commit/", "discussions"]
    for word in ("opened", "already proposed"):
        done = run("migrate", "hf://org/*", "--pr", "--yes", "--prune")
        assert done.stdout.count(f"{word}: {hub.url}") == 3
    assert [(pr["repository"], pr["parentCommit"]) for pr in hub.pull_requests] == [
        ("org/a", COMMIT),
        ("org/pipeline", COMMIT),
    ]
    first = hub.pull_requests[0]
    assert first["files"][f.MAP] is None and f.ids_in(json.loads(first["files"][f.CONFIG])) == {"<e>": 260}
    assert "no change for transformers 4.44, 4.57, 4.57-slow, 5.0 and 5.27" in first["description"]


def test_it_asks_first(run, hub):
    for arguments, answer in ((["--check", "--yes"], ""), ([], ""), ([], "n\n")):
        assert run("migrate", "hf://org/a", "--pr", *arguments, answer=answer).returncode and not hub.pull_requests
    assert run("migrate", "hf://org/a", "--pr", answer="y\n").returncode == 0 and len(hub.pull_requests) == 1


def test_a_refusal_is_reported_without_the_token(run, hub):
    hub.repositories["org/locked"] = hub.repositories["org/a"]
    done = run("migrate", "hf://org/locked", "hf://org/a", "--pr", "--yes")
    assert "403 (refused Bearer ***)" in done.stderr and len(hub.pull_requests) == 1
