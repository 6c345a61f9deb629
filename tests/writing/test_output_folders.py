"""Whose files `generate` and `migrate --out` may replace."""

import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier

import pytest

import migrator
from migrator import TokmigError, generate, migrate, undo
from tests import folders as f
from tests.writing.test_random_sessions import safetensors

MODEL, GENERATION = "config.json", "generation_config.json"
CONFIGS = {MODEL: {"vocab_size": 260, "eos_token_id": 259, "pad_token_id": 0}, GENERATION: {"eos_token_id": 259}}
ADAPTER = {"adapter_config.json": {"peft_type": "LORA"}}


@pytest.fixture
def release(make, preset):
    """Generates a release with a new eos, of id 260."""
    path, base = preset("roles: {eos: '<e>'}"), make(f.gpt2(files=CONFIGS))
    return lambda **options: generate(path, base=base, **options)


def edit(path, **values):
    f.write(path.parent, {path.name: f.load(path) | values})


@pytest.mark.parametrize("with_base", [False, True])
def test_a_users_model_in_the_default_folder_is_not_replaced(with_base, make):
    before = f.snapshot(mine := make(f.llama(files=CONFIGS), "build/chatml-small"))
    with pytest.raises(TokmigError, match="--force"):
        generate("chatml-small", base=make(f.gpt2()) if with_base else None)
    assert f.snapshot(mine) == before


def test_force_without_a_base_leaves_a_users_vocabulary_and_configs(make):
    before = f.snapshot(mine := make(f.llama(files=CONFIGS), "build/llama3"))
    assert generate("llama3", force=True).files == [f.CONFIG]
    assert f.without(f.snapshot(mine), f.CONFIG) == f.without(before, f.CONFIG)


@pytest.mark.parametrize("how", ["migrated in place", "copied by migrate", "generated, then edited"])
def test_a_file_that_tokmig_only_handled_is_still_the_users(how, make, release):
    if how == "migrated in place":
        migrate(make({f.CONFIG: {"eos_token": "<mine>"}} | f.without(f.gpt2(), f.CONFIG), "build/preset"))
    elif how == "copied by migrate":
        migrate(make(f.gpt2()), out="build/preset")
    else:
        edit(Path(release().path, f.CONFIG), model_max_length=7)
    before = f.snapshot(Path("build"))
    with pytest.raises(TokmigError, match="--force"):
        release()
    assert f.snapshot(Path("build")) == before


def test_its_own_output_is_replaced_unasked_even_after_an_undo(make, preset, release):
    release()
    generate(preset("tokens: ['<a>']"), base=make(f.llama()))
    assert not Path("build/preset", MODEL).exists()
    undo("build")
    generate(preset("tokens: ['<b>']"), base=make(f.llama()))
    assert "<b>" in f.ids_in(f.load(Path("build/preset", f.CONFIG)))


@pytest.mark.parametrize("options", [{}, {"out": "trained"}, {"out": "trained", "force": True}], ids=str)
def test_a_resized_model_stays_as_it_is_and_passes_the_check(options, release):
    out = Path(release(**options).path)
    edit(out / MODEL, vocab_size=261, eos_token_id=260, use_cache=False)
    edit(out / GENERATION, temperature=0.2)
    resized = f.snapshot(out)
    assert not release(check=True, **options).preview
    result = release(**options)
    assert f.snapshot(out) == resized and not any("must grow" in note for note in result.notes)


def test_only_the_id_keys_of_a_config_at_the_destination_are_set(make, release):
    theirs = {"vocab_size": 320, "eos_token_id": 259, "pad_token_id": 5, "rope_theta": 9}
    out = make({MODEL: theirs, GENERATION: {"eos_token_id": 259, "top_k": 3}})
    release(out=out)
    assert f.load(out / MODEL) == theirs | {"eos_token_id": 260}
    assert f.load(out / GENERATION) == {"eos_token_id": [260, 259], "top_k": 3}


def test_an_id_that_the_destinations_model_has_no_row_for_is_left_out(make, release):
    out = make({MODEL: (theirs := {"vocab_size": 260, "eos_token_id": 259, "rope_theta": 9})})
    assert any("from 260 to 261 rows" in note for note in release(out=out, force=True).notes)
    assert f.load(out / MODEL) == theirs


def test_an_unedited_config_belongs_to_weights_that_were_put_beside_it(make, preset, release):
    out = f.write(release().path, {"pytorch_model.bin": b"weights"})
    generate(preset("tokens: ['<a>']"), base=make(f.gpt2(files={MODEL: {"vocab_size": 999}})))
    assert f.load(out / MODEL)["vocab_size"] == 260


def test_migrate_leaves_the_config_of_a_model_at_the_destination(make):
    source, out = make(f.gpt2(files=CONFIGS)), make({MODEL: (theirs := CONFIGS[MODEL] | {"vocab_size": 300})})
    assert migrate(source, out=out, force=True)[0].status == "migrated" and f.load(out / MODEL) == theirs


def test_a_mirror_follows_the_config_of_its_source(make):
    migrate(source := make(f.gpt2(files=CONFIGS)), out="mirror")
    edit(source / MODEL, vocab_size=300)
    migrate(source, out="mirror", force=True)
    assert f.load(Path("mirror", MODEL))["vocab_size"] == 300


@pytest.mark.parametrize("force", [False, True])
def test_no_config_is_created_beside_an_adapter(force, make, release):
    adapter, with_vocabulary = make(ADAPTER), make(f.without(f.gpt2(files=ADAPTER), f.CONFIG))
    for command in (
        lambda: release(out=adapter, force=force),
        lambda: generate("chatml-small", targets=["v5"], out=adapter, force=force),
        lambda: generate("chatml-small", base=with_vocabulary, force=force),
    ):
        with pytest.raises(TokmigError, match="PEFT"):
            command()
    assert "PEFT" in migrate(make(f.gpt2()), out=adapter, force=force)[0].message
    migrate(with_vocabulary, out="copy", force=force)
    assert not any(Path(folder, f.CONFIG).exists() for folder in (adapter, "copy", "build/chatml-small"))


def test_a_template_cannot_slip_an_unproved_file_into_a_release(make, release):
    template = make({"added_tokens.json.j2": '{"<e>": 3}', "tokenizer_config.json.j2": "{}"})
    for name in ("added_tokens.json.j2", "tokenizer_config.json.j2"):
        with pytest.raises(TokmigError):
            release(targets=["unified"], templates=[template / name])
    (jinja := template / "chat_template.jinja.j2").write_text("another template")
    with pytest.raises(TokmigError, match="the proof failed"):
        release(targets=["unified"], templates=[jinja])
    assert not Path("build").exists()


def test_two_runs_into_one_new_folder_take_turns(make):
    source = make(f.gpt2(files={f.MAP: {"eos_token": "<e>"}}))
    migrate(source, out="alone")
    together = Barrier(2)

    def run(_):
        together.wait()
        return migrate(source, out="new/out")[0].message

    with ThreadPoolExecutor(2) as pool:
        for _ in range(15):
            assert list(pool.map(run, range(2))) == ["written to new/out"] * 2
            assert f.snapshot(Path("new/out")) == f.snapshot(Path("alone"))
            shutil.rmtree("new")


def test_a_stop_id_that_the_user_added_stays_until_it_means_another_token(make, preset):
    base = make(f.gpt2(files=CONFIGS))
    out = Path(generate(preset("tokens: ['<a>']"), base=base).path)
    edit(out / GENERATION, eos_token_id=[259, 260])
    assert generate(preset("tokens: ['<a>']"), base=base).status == "unchanged"
    generate(preset("tokens: ['<b>', '<a>']"), base=base)
    assert f.load(out / GENERATION)["eos_token_id"] == 259


@pytest.mark.parametrize("is_same_model", [True, False])
def test_new_weights_keep_an_edited_config_only_of_the_same_model(is_same_model, make, preset):
    def base(width):
        config = {"model_type": "gpt2", "vocab_size": 260, "n_embd": width}
        return make(f.gpt2(files={MODEL: config, "model.safetensors": safetensors(260, seed=1, width=width)}))

    out = Path(generate(preset("tokens: ['<a>']"), base=base(4), weights=True).path)
    edit(out / MODEL, use_cache=False)
    options = {"base": base(4 if is_same_model else 8), "weights": True, "force": not is_same_model}
    generate(path := preset("tokens: ['<a>', '<b>']"), **options)
    config = f.load(out / MODEL)
    assert (config["vocab_size"], "use_cache" in config) == (262, is_same_model)
    assert config["n_embd"] == (4 if is_same_model else 8) and not generate(path, check=True, **options).preview


def test_no_command_can_make_or_apply_a_plan_of_its_own():
    """So a tokenizer reaches the disk only through `Delivery`, whose methods ask for the `Edit` that proves it."""
    package = Path(migrator.__file__).parent
    sources = [path for path in package.rglob("*.py") if path.parent.name != "writing"]
    inner = re.compile(r"writing(\.| import .*\b)(plan|apply|disk|reverting)\b|\.writer\.apply|\._deliver")
    assert len(sources) > 100 and [path.name for path in sources if inner.search(path.read_text("utf-8"))] == []
