"""Reading from the Hub."""

import json

import pytest

from migrator.locations.hub.address import Address
from tests import folders as f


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


def test_the_hubs_own_way_to_write_a_path(run, hub):
    hub.repositories["spaces/org/demo"] = hub.repositories["org/a"]
    places = {
        "hf://models/org/a": "hf://org/a",
        "hf://org/pipeline@main/tok": "hf://org/pipeline/tok@main",
        "hf://org/pipeline/tok_2@dev": "hf://org/pipeline/tok_2@dev",
        "hf://org/a@feat%2Fx": "hf://org/a@feat%2Fx",
        "hf://org/pipeline/tok@feat/x": "hf://org/pipeline/tok@feat%2Fx",
        "hf://org/pipeline@refs/pr/3/tok_2": "hf://org/pipeline/tok_2@refs/pr/3",
        "hf://org/pipeline/tok/tokenizer.json": "hf://org/pipeline/tok",
        "hf://spaces/org/demo": "hf://spaces/org/demo",
    }
    done = run("migrate", *places)
    assert done.stdout.splitlines() == [f"would migrate {place}" for place in places.values()]


@pytest.mark.parametrize("revision", [None, "main", "a/b", "refs/pr/1", "refs/heads/x", "50%", "a@b"])
def test_a_printed_address_names_the_same_folder(revision):
    address = Address("org/name", "sub/folder", revision)
    assert Address.parse(str(address)) == address
    assert Address.parse(f"{address}/file.json").inside == "sub/folder/file.json"


def test_a_short_outage_is_waited_out_and_a_long_one_reported(run, hub):
    hub.outages += [("GET /api/models/org/a", 502), ("HEAD /org/a/", 503)]
    assert run("migrate", "hf://org/a").returncode == 0 and hub.outages == []
    hub.outages += [("GET /api/models/org/a", 503)] * 20
    done = run("migrate", "hf://org/a", "hf://org/done", "--json")
    assert statuses(done) == {"a": "failed", "done": "unchanged"} and "answered 503" in done.stdout


@pytest.mark.parametrize("command", [["rename", "<e>", "<x>"], ["check", "--fix"]], ids=" ".join)
def test_an_edit_says_why_it_is_only_a_preview(command, run):
    assert "run `tokmig migrate hf://org/a --out DIR`" in run(command[0], "hf://org/a", *command[1:]).stdout
