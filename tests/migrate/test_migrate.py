"""What `migrate` promises, checked in the real loaders."""

import pytest

from migrator import generate, migrate
from migrator.edits.migrate import search
from migrator.formats import config_tokens
from tests import folders as f
from tests.oracle.loaders import NAMES
from tests.random_folders import CLASSES, legacy_folder

LEGACY = f.generic(files={f.MAP: {"eos_token": f.map_object("<e>", lstrip=True), f.LIST: ["<a>", "<b>"]}})
CONFLICT = f.generic({f.LIST: ["<a>"]}, files={f.MAP: {f.LIST: ["<b>"]}})


def test_a_legacy_folder_gets_the_unified_config(make, real):
    folder = make(LEGACY)
    before, changes = f.snapshot(folder), real.watch(folder)
    (result,) = migrate(folder)
    assert (result.status, result.files, result.proved) == ("migrated", [f.CONFIG], NAMES)
    assert f.load(folder / f.CONFIG) == {
        "tokenizer_class": f.GENERIC,
        "eos_token": "<e>",
        f.LIST: ["<a>", "<b>"],
        f.DECODER: f.decoder(260, f.entry("<e>", lstrip=True), "<a>", "<b>"),
    }
    assert f.without(f.snapshot(folder), f.CONFIG) == f.without(before, f.CONFIG)
    assert changes() == {}


@pytest.mark.parametrize("start", range(0, 6 * len(CLASSES), len(CLASSES)))
def test_random_folders_change_for_no_loader_and_settle(start, make, real):
    migrated = 0
    for seed in range(start, start + len(CLASSES)):
        folder = make(legacy_folder(seed))
        changes = real.watch(folder)
        (result,) = migrate(folder)
        assert result.status != "failed" or all(real.error(name, folder) for name in NAMES), (seed, result)
        assert changes() == {}, seed
        migrated += result.status == "migrated"
        assert migrate(folder)[0].status == result.status.replace("migrated", "unchanged"), seed
    assert migrated > 0.7 * len(CLASSES)


@pytest.mark.parametrize(
    "model", ["openai-community/gpt2", "google/flan-t5-small", "FacebookAI/roberta-base", "dslim/bert-base-NER"]
)
def test_hub_models_migrate_with_complete_decoders(model, hub_model, real):
    folder = hub_model(model)
    changes = real.watch(folder, ["4.57", "5.27"])
    (result,) = migrate(folder)
    assert (result.status, result.unpinned, changes()) == ("migrated", [], {})
    assert set(real["4.57"].observe(folder)["special"]) <= set(f.ids_in(f.load(folder / f.CONFIG)))


def test_a_token_that_loaders_disagree_on_stays_out_and_is_named(make, real):
    vocabulary = f.without(f.byte_bpe(["<s>", "</s>", "<unk>", "<pad>", "<mask>"]), f.TOKENIZER)
    folder = make(
        vocabulary
        | {f.CONFIG: {"tokenizer_class": "RobertaTokenizer"}, f.MAP: {"mask_token": "<mask>", f.LIST: ["<x>"]}}
    )
    changes = real.watch(folder)
    (result,) = migrate(folder)
    assert "<mask>" in result.unpinned and "pinning would change" in result.notes[0]
    assert f.ids_in(f.load(folder / f.CONFIG)).keys() & {"<x>", "<mask>"} == {"<x>"}
    assert changes() == {}


@pytest.mark.parametrize("config", [{"tokenizer_class": "Unknown"}, {"auto_map": {"AutoTokenizer": ["a.B", None]}}])
def test_an_unknown_class_gets_only_stated_ids(config, make):
    folder = make(f.generic(config, added=["<a>"], files={f.MAP: {"eos_token": "<a>", "pad_token": "<p>"}}))
    (result,) = migrate(folder)
    assert (f.ids_in(f.load(folder / f.CONFIG)), result.unpinned) == ({"<a>": 260}, ["<p>"])


def test_the_map_cannot_change_the_class(make):
    folder = make(f.generic(added=["<a>"], files={f.MAP: {"tokenizer_class": "Other", "model_max_length": 7}}))
    migrate(folder)
    assert f.without(f.load(folder / f.CONFIG), f.DECODER) == {"tokenizer_class": f.GENERIC, "model_max_length": 7}


def test_a_conflict_shows_both_readings_and_writes_nothing(make):
    folder = make(CONFLICT)
    before = f.snapshot(folder)
    (result,) = migrate(folder)
    assert result.status == "conflict"
    assert "`<b>`: no added token in 5.0 and 5.27, but id 261 in 4.44, 4.57 and 4.57-slow" in result.message
    assert f.snapshot(folder) == before


def test_a_conflict_credits_an_id_only_to_the_loaders_that_give_it(make, real):
    folder = make(f.gpt2({f.EXTRA: {"image_token": "<img>"}, f.LIST: ["<c>"]}, files={f.MAP: {f.LIST: ["<b>"]}}))
    (result,) = migrate(folder)
    assert "`<img>`: id 260 in 5.0 and 5.27, but id 262 in 4.57 and 4.57-slow;" in result.message
    assert real.encode("4.57", folder, "<img>") == [262] != real.encode("4.44", folder, "<img>")


@pytest.mark.parametrize(("prefer", "changed"), [(4, ["5.0", "5.27"]), (5, ["4.44", "4.57", "4.57-slow"])])
def test_prefer_keeps_that_generation(prefer, changed, make, real):
    folder = make(CONFLICT)
    changes = real.watch(folder)
    (result,) = migrate(folder, prefer=prefer)
    assert list(changes()) == changed and "changed by `--prefer`" in result.notes[-1]
    assert migrate(folder)[0].status == "unchanged"


def sample(name, target):
    return f.load(f"{generate(name, targets=[target]).path}/{f.MAP if target == 'legacy' else f.CONFIG}")


@pytest.mark.parametrize(
    ("files", "broken", "working"),
    [
        (lambda: f.generic(files={f.MAP: sample("agent-reserved", "legacy")}), "5.27", "4.57"),
        (lambda: f.generic() | {f.CONFIG: sample("instruct-v5", "v5")}, "4.57", "5.27"),
        (lambda: f.generic({"tokenizer_class": "TokenizersBackend"}), "4.57", "5.27"),
        (lambda: f.gpt2({"tokenizer_file": "/gone/tokenizer.json"}), "4.57", "5.27"),
        (lambda: f.gpt2({"add_special_tokens": True}), "5.27", "4.44"),
    ],
    ids=["objects in the map", "the v5 form", "TokenizersBackend", "dead path", "method name"],
)
def test_a_folder_is_repaired_for_the_loaders_that_crash(files, broken, working, make, real):
    folder, text = make(files()), "a <|user|> hello\n\n b<|im_end|>"
    changes = real.watch(folder)
    assert real.error(broken, folder)
    assert migrate(folder)[0].status == "migrated"
    assert real.encode(broken, folder, text) == real.encode(working, folder, text)
    assert changes() == {}


def test_a_repair_that_a_working_loader_would_notice_is_a_conflict(make):
    (result,) = migrate(make(f.generic({f.EXTRA: ["<a>"]})))
    assert result.status == "conflict" and "in 4.44" in result.message


def test_loading_with_other_ids_is_no_repair(make, real):
    files = f.gpt2({f.EXTRA: ["<a>"]})
    files[f.TOKENIZER]["normalizer"] = {"type": "Lowercase"}
    files[f.TOKENIZER]["model"]["merges"] = [["h", "e"]]
    folder = make(files)
    (result,) = migrate(folder)
    assert real.error("4.57", folder) and "4.57 still cannot load it" in result.notes[-1]


def plant_wrong_flag(monkeypatch):
    honest = config_tokens.with_pins

    def buggy(config, pins):
        config = honest(config, pins)
        return config | {f.DECODER: {key: entry | {"rstrip": True} for key, entry in config[f.DECODER].items()}}

    monkeypatch.setattr(config_tokens, "with_pins", buggy)


def test_the_search_rejects_a_planted_bug(make, real, monkeypatch):
    folder = make(LEGACY)
    changes = real.watch(folder)
    plant_wrong_flag(monkeypatch)
    assert migrate(folder)[0].unpinned == ["<e>", "<a>", "<b>"]
    assert changes() == {}


def test_the_proof_refuses_a_planted_bug_that_the_search_lets_by(make, monkeypatch):
    folder = make(LEGACY)
    before = f.snapshot(folder)
    plant_wrong_flag(monkeypatch)
    monkeypatch.setattr(search, "unequal", lambda old, new: None)
    (result,) = migrate(folder)
    assert (result.status, result.cause) == ("failed", "proof failed")
    assert "`<e>`: rstrip=False became rstrip=True" in result.message
    assert f.snapshot(folder) == before


def test_a_config_is_not_created_beside_an_adapter(make):
    folder = make(f.without(f.generic(added=["<a>"]), f.CONFIG) | {"adapter_config.json": {}})
    assert "PEFT" in migrate(folder)[0].message and not (folder / f.CONFIG).exists()
