"""Whatever valid JSON the files hold, every command answers in a user's words."""

import copy
import os
import random

import pytest

import migrator
from migrator import rules
from tests.random_folders import legacy_folder

JUNK = [
    None,
    True,
    -1,
    2**70,
    1.5,
    float("nan"),
    "",
    "x",
    "\ud800",
    [],
    [None],
    [[]],
    [{}],
    {},
    {"x": None},
    {"content": 1},
]
KEYS = """eos_token pad_token image_token added_tokens_decoder additional_special_tokens extra_special_tokens auto_map
    model_specific_special_tokens tokenizer_class chat_template tokenizer_file vocab_file add_prefix_space add_bos_token
    model_type vocab_size eos_token_id text_config architectures extra_ids padding truncation normalizer type"""


def mutated(files, rng):
    files = copy.deepcopy(files) | {"generation_config.json": {"eos_token_id": 1}}
    files.setdefault("config.json", {"vocab_size": 300})
    node = files[rng.choice([name for name in files if isinstance(files[name], dict) and name != "vocab.json"])]
    while True:
        keys = [*node] if isinstance(node, dict) else range(len(node))
        key = rng.choice(KEYS.split() if isinstance(node, dict) and (not keys or rng.random() < 0.4) else keys)
        child = node.get(key) if isinstance(node, dict) else node[key]
        if not (child and isinstance(child, dict | list) and rng.random() < 0.75):
            node[key] = rng.choice(JUNK)
            return files
        node = child


# Seeds on which a longer run once found a crash.
FINDINGS = [82, 395, 749, 806, 1507, 1881, 1952, 2853, 3160]


@pytest.mark.parametrize(
    "seeds", [FINDINGS, range(int(os.environ.get("TOKMIG_FUZZ_ROUNDS", 200)))], ids=["findings", "first"]
)
def test_no_command_crashes(seeds, make, preset):
    more = preset("roles: {eos: '<new>'}")
    for seed in seeds:
        whole = make(legacy_folder(seed))
        folder = make(mutated(legacy_folder(seed), random.Random(seed)))
        for job, arguments, options in (
            (migrator.show, [folder], {}),
            (migrator.extract, [folder], {}),
            (migrator.verify, [whole, folder], {}),
            (migrator.release_notes, [folder, whole], {}),
            (migrator.rename, [folder, "<a>", "<z>"], {"check": True, "special": False}),
            (migrator.generate, [more], {"base": folder, "check": True}),
        ):
            try:
                job(*arguments, **options)
            except migrator.TokmigError as error:
                assert error.cause, seed
        results = [*migrator.check(folder, diff=True, select=rules.registry()), *migrator.migrate(folder, prune=True)]
        assert [result.message for result in results if result.cause == "internal error"] == [], seed
