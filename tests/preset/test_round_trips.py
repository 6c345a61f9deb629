import random
import runpy
from pathlib import Path

import pytest

from migrator import TokmigError, extract, generate, show, verify
from tests import folders as f
from tests.preset.samples import SAMPLES
from tests.random_folders import CLASSES, legacy_folder

PARTS = [
    '"',
    "'",
    "\n",
    "\\",
    "\\n",
    "<1..3>",
    "é",
    "你",
    "😀",
    " ",
    "#",
    ": ",
    "{{",
    "|",
    "`",
    "null",
    "007",
    "[",
    "a",
    "\x85",
    "\x1b",
]


@pytest.mark.parametrize("name", SAMPLES)
def test_a_built_in_preset_gives_its_sample(name):
    file, contents, _ = SAMPLES[name]
    assert f.load(Path(generate(name).path, file)) == contents


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_comes_back_from_a_short_preset(name, make):
    file, contents, most_lines = SAMPLES[name]
    text = extract(make({file: contents}), out="again.yaml")
    assert len(text.splitlines()) <= most_lines
    assert f.load(Path(generate("again.yaml").path, file)) == contents


def test_whisper_takes_few_lines_and_its_built_in_preset_matches(hub_model):
    folder = hub_model("openai/whisper-tiny")
    assert len(extract(folder).splitlines()) < 150
    ours, theirs = show("whisper").tokens, show(folder).tokens
    assert (ours.table, ours.roles, ours.listed) == (theirs.table, theirs.roles, theirs.listed)


@pytest.mark.parametrize(("name", "model"), [("bert", "google-bert/bert-base-uncased"), ("t5", "google/flan-t5-small")])
def test_a_family_preset_matches_its_hub_model(name, model, hub_model):
    ours, theirs = show(name).tokens, show(hub_model(model)).tokens
    assert (ours.table, ours.roles, ours.listed) == (theirs.table, theirs.roles, theirs.listed)


def test_random_folders_come_back_over_their_own_base(make, real):
    for seed in range(len(CLASSES) * 2):
        folder = make(legacy_folder(seed))
        if real.error("5.27", folder):
            continue
        changes = real.watch(folder, ["4.57", "5.27"])
        extract(folder, out=f"{seed}.yaml")
        again = generate(f"{seed}.yaml").path
        assert (verify(folder, again).differences, changes(again)) == ([], {}), seed


def random_config(rng):
    texts = ["".join(rng.choices(PARTS, k=rng.randint(1, 4))) for _ in range(rng.randint(2, 8))]
    texts += [f"{texts[0]}{number}" for number in range(rng.randrange(5))] + [
        "\t" * n for n in range(1, rng.randrange(6))
    ]
    entries = [f.entry(text, special=rng.random() < 0.8, lstrip=rng.random() < 0.2) for text in dict.fromkeys(texts)]
    entries[0]["special"] = entries[1 % len(entries)]["special"] = True
    special = [entry["content"] for entry in entries if entry["special"]]
    return {
        f.DECODER: f.decoder(rng.choice([0, 500]), *entries),
        f.LIST: rng.sample(special, rng.randint(1, len(special))),
        "eos_token": rng.choice(special),
        "chat_template": "{{ a }}{# " + "".join(rng.choices(PARTS, k=rng.choice([0, 40]))) + " #}",
        "".join(rng.choices(PARTS, k=2)): rng.choice([None, 1e30, "no", {"a": [1, "\n"]}, float("inf")]),
    }


@pytest.mark.parametrize("seed", range(60))
def test_random_tokens_survive_extract_and_every_readable_target(seed, make):
    config = random_config(random.Random(seed))
    ids = f.ids_in(config)
    extract(make({f.CONFIG: config}), out="p.yaml")
    out = Path(generate("p.yaml", targets=["unified", "legacy", "v5", "gguf", "markdown"]).path)
    assert f.load(out / f.CONFIG) == config
    assert f.load(out / f.ADDED) == ids
    for other in (show(make({f.MAP: f.load(out / f.MAP)})).tokens, show(out / "v5").tokens):
        assert (list(other.listed), other.roles) == (config[f.LIST], {"eos": config["eos_token"]})
    assert {token["text"]: token["id"] for token in f.load(out / "gguf_metadata.json")["tokens"]} == ids
    readers = {
        "tiktoken": lambda: runpy.run_path(str(out / "special_tokens.py"))["SPECIAL_TOKENS"],
        "tekken": lambda: {
            t["token_str"]: t["rank"] for t in f.load(out / "tekken_special_tokens.json")["special_tokens"]
        },
    }
    refusable = {"tiktoken": any(a != b and a.startswith(b) for a in ids for b in ids), "tekken": 0 not in ids.values()}
    for target, read_back in readers.items():
        if refusable[target]:
            with pytest.raises(TokmigError, match="would be wrong"):
                generate("p.yaml", targets=[target])
        else:
            generate("p.yaml", targets=[target])
            assert read_back() == ids
