"""`generate --weights` on real models from the Hub, and the shared cases about weights."""

import shutil

import pytest
from huggingface_hub import snapshot_download
from shared_folders import SHARED

import migrator
from tests import folders as f
from tests.weights.pytorch import VERSIONS, in_torch

CASES = SHARED / "cases"
SMOL, FLAN = "HuggingFaceTB/SmolLM2-135M-Instruct", "google/flan-t5-small"
# The length of each one's tokenizer.
MODELS = {
    SMOL: 49152,
    "EleutherAI/pythia-70m": 50277,
    "distilbert/distilgpt2": 50257,
    FLAN: 32100,
    "google-bert/bert-base-uncased": 30522,
}
PRESET = "tokens: ['<think>', {token: '</think>', init: the end}]"


@pytest.fixture(scope="module")
def releases(tmp_path_factory):
    home = tmp_path_factory.mktemp("releases")
    preset = f.write(home, {"preset.yaml": PRESET}) / "preset.yaml"
    found = {}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(home / "state"))
        for model in MODELS:
            patterns = ["*.json", "*.txt", "spiece.model", "model.safetensors"]
            base = snapshot_download(model, allow_patterns=patterns, ignore_patterns=["*/*"])
            options = {"base": base, "out": home / model, "weights": True}
            migrator.generate(preset, **options)
            found[model] = base, home / model, migrator.generate(preset, **options, check=True).status
    yield found
    shutil.rmtree(home)


@pytest.mark.parametrize("model", MODELS)
def test_a_release_is_up_to_date_and_has_no_error(releases, model):
    base, release, status = releases[model]
    assert status == "unchanged"
    assert [one.message for one in migrator.check(release)[0].findings if one.severity == "error"] == []
    assert migrator.check(base, select=["token-untrained"])[0].findings == []


@pytest.mark.parametrize("version", VERSIONS)
def test_real_models_keep_their_logits_and_their_answers(releases, version):
    calls = {model: ["compare", *releases[model][:2], old, [old, old + 1]] for model, old in MODELS.items()}
    calls["chat"] = ["answer", releases[SMOL][1], "What is the capital of France?", True]
    for label, folder in zip(["before", "after"], releases[FLAN], strict=False):
        calls[label] = ["answer", folder, "Translate to German: How old are you?", False]
    results = in_torch(version, calls)
    for model in MODELS:
        assert results[model]["missing"] == [] and results[model]["reads_new_ids"], results[model]
        assert results[model]["old_logits_moved"] < 1e-4, results[model]
    assert "Paris" in results["chat"] and results["chat"].endswith("<|im_end|>")
    assert results["after"] == results["before"] and results["after"].endswith("</s>")


def told(folder, rule):
    return [(one.severity, one.cause) for one in migrator.check(folder, select=[rule])[0].findings]


def test_the_shared_cases_give_their_values(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    ((severity, cause),) = told(CASES / "vocab-size-vs-weights", "vocab-size-mismatch")
    assert severity == "error" and "is 311, but the weights have 310 rows" in cause
    ((_, cause),) = told(CASES / "adapter-outgrows-base/adapter", "adapter-size-mismatch")
    assert cause == "the adapter has 263 rows and its base, `../base`, has 261"

    folder = shutil.copytree(CASES / "ollama-one-token-too-many", tmp_path / "stray")
    migrator.check(folder, fix=True, select=["id-past-embedding"])
    assert max(f.ids_in(f.load(folder / f.CONFIG)).values()) == 263
    migrator.rename(folder, "<|reserved_0|>", "<|eom|>")
    assert f.ids_in(f.load(folder / f.CONFIG))["<|eom|>"] == 263 and told(folder, "id-past-embedding") == []
