"""A reserved slot that the model's configs name is not free."""

import pytest

from migrator import check
from tests import folders as f

SLOTS = ["<|reserved_0|>", "<|reserved_1|>"]
NAMING_THE_FIRST = [
    {"generation_config.json": {"eos_token_id": [259, 260]}},
    {"config.json": {"image_token_id": 260}},
    {"config.json": {"text_config": {"audio_token_ids": [260]}}},
    {"config.json": {"eos_token_id": [259, 260]}},
]


@pytest.mark.parametrize("files", NAMING_THE_FIRST, ids=str)
def test_pad_gets_the_next_slot(files, make):
    folder = make(f.generic({"eos_token": "<|endoftext|>", "pad_token": "<|endoftext|>"}, SLOTS, files))
    check(folder, fix=True, select=["pad-equals-eos"])
    assert f.load(folder / f.CONFIG)["pad_token"] == SLOTS[1]


def test_pad_gets_the_slot_that_the_model_pads_with(make):
    roles = {"eos_token": "<|endoftext|>", "pad_token": "<|endoftext|>"}
    folder = make(f.generic(roles, ["<pad>"], {"config.json": {"pad_token_id": 260}}))
    check(folder, fix=True, select=["pad-equals-eos"])
    assert f.load(folder / f.CONFIG)["pad_token"] == "<pad>"


@pytest.mark.parametrize("files", NAMING_THE_FIRST, ids=str)
def test_a_token_without_a_row_is_offered_the_next_slot(files, make):
    model = files | {"config.json": files.get("config.json", {}) | {"vocab_size": 262}}
    (result,) = check(make(f.generic({}, [*SLOTS, "<stray>"], model)), select=["id-past-embedding"])
    assert f"the free slot `{SLOTS[1]}`" in result.findings[0].advice


def test_a_token_that_a_list_of_ids_names_is_not_removed(make):
    model = {"config.json": {"vocab_size": 260, "stop_token_ids": [260]}}
    (result,) = check(make(f.generic({}, ["<used>"], model)), select=["id-past-embedding"])
    assert result.findings[0].fix == "no"
