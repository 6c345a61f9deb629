"""`migrate --pr`."""

import json

from tests import folders as f
from tests.hub.mock import COMMIT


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


def proposed(hub):
    return [(pr["branch"], sorted({path.rpartition("/")[0] for path in pr["files"]})) for pr in hub.pull_requests]


def test_a_request_for_another_folder_or_branch_is_no_duplicate(run, hub):
    hub.repositories["org/pipeline"] |= hub.repositories["org/a"]
    for path in ("hf://org/pipeline/tok", "hf://org/pipeline", "hf://org/pipeline/tok@dev", "hf://org/pipeline"):
        assert run("migrate", path, "--pr", "--yes").returncode == 0
    assert proposed(hub) == [("main", ["tok"]), ("main", ["", "tok_2"]), ("dev", ["tok"])]


def test_one_that_was_turned_down_is_not_opened_again(run, hub):
    run("migrate", "hf://org/a", "--pr", "--yes")
    hub.pull_requests[0]["listed"]["status"] = "closed"
    assert "already proposed" in run("migrate", "hf://org/a", "--pr", "--yes").stdout and len(hub.pull_requests) == 1


def test_each_request_targets_the_branch_that_was_read(run, hub):
    run("migrate", "hf://org/a@20240101", "hf://org/a@feat%2Fx", "hf://org/a@dev", "hf://org/a", "--pr", "--yes")
    assert [pr["branch"] for pr in hub.pull_requests] == ["20240101", "feat/x", "dev", "main"]
    assert all(pr["parentCommit"] == hub.branches[pr["branch"]] for pr in hub.pull_requests)


def test_a_tag_stands_for_the_branch_that_it_is_the_head_of(run, hub):
    done = run("migrate", "hf://org/a@v0", "hf://org/a@v1", f"hf://org/a@{COMMIT}", "--pr", "--yes")
    assert "hf://org/a@v0: a pull request needs a branch" in done.stderr
    assert proposed(hub) == [("main", [""])]


def test_a_lost_reply_opens_no_second_request(run, hub):
    hub.loses_next_reply = True
    done = run("migrate", "hf://org/a", "--pr", "--yes")
    assert done.returncode == 0 and f"opened: {hub.url}" in done.stdout and len(hub.pull_requests) == 1


CTRL_C_WHILE_OPENING = """
import signal
from huggingface_hub import HfApi
from migrator.cli import main

def create_commit(*arguments, original=HfApi.create_commit, **options):
    signal.raise_signal(signal.SIGINT)
    return original(*arguments, **options)

signal.signal(signal.SIGINT, signal.default_int_handler)
HfApi.create_commit = create_commit
main()
"""


def test_after_ctrl_c_the_request_in_hand_is_reported_and_no_other_opened(run, hub):
    done = run("migrate", "hf://org/a", "hf://org/pipeline", "--pr", "--yes", program=("-c", CTRL_C_WHILE_OPENING))
    assert done.returncode == 130 and len(hub.pull_requests) == done.stdout.count("opened: ") == 1
    assert "2 would migrate, 1 migrated" in done.stderr and "undo" not in done.stderr


def test_a_portable_request_says_what_changes_and_does_not_wait_for_a_plain_one(run, hub, make):
    hub.repositories["org/old"] = {
        name: data for name, data in f.snapshot(make(f.gpt2())).items() if name != f.TOKENIZER
    }
    for options in ([], ["--portable"], ["--portable"]):
        run("migrate", "hf://org/old", "--pr", "--yes", *options)
    plain, portable = hub.pull_requests
    assert "portable" not in plain["summary"] + plain["description"] and "portable" in portable["summary"]
    assert f.TOKENIZER in portable["files"] and "- Writes `tokenizer.json`" in portable["description"]
    assert "may now give other ids" in portable["description"] and "now portable" in portable["description"]
