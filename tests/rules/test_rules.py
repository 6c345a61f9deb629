"""Each rule: a folder that shows the fault, a near miss that stays quiet, and the fix."""

from importlib import import_module
from pathlib import Path

import pytest

from migrator import check, rules
from migrator.errors import TokmigError
from migrator.readers.failures import Cause
from tests import folders as f
from tests.rules.cases import with_tokenizer_json
from tests.rules.settings_cases import CUT, PADDED

MODULES = sorted(Path(__file__).parent.glob("*cases.py"))
CASES = [case for path in MODULES for case in import_module(f"tests.rules.{path.stem}").CASES]


def findings(folder, rule):
    (result,) = check(folder, select=[rule])
    # A check that could not finish shows nothing, unless the broken file is the very finding.
    assert result.status in ("clean", "findings", "errors") or (result.findings and result.cause == "unreadable file")
    return result.findings


def test_every_rule_has_a_case():
    assert {case.rule for case in CASES} == set(rules.registry())


@pytest.mark.parametrize("case", CASES, ids=str)
def test_the_fault_is_found_and_the_near_miss_is_not(case, make):
    found = findings(make(case.fault), case.rule)
    assert [finding.severity for finding in found[:1]] == [case.severity or rules.registry()[case.rule].severity]
    assert case.words in found[0].message
    assert findings(make(case.near_miss), case.rule) == []


@pytest.mark.parametrize("case", [case for case in CASES if case.symptom], ids=str)
def test_a_real_consumer_shows_the_symptom_until_it_is_mended(case, make, real):
    folder = make(case.fault)
    assert case.symptom(real, folder)
    if case.fixed:
        check(folder, fix=True, select=[case.rule])
    assert not case.symptom(real, folder if case.fixed else make(case.near_miss))


@pytest.mark.parametrize("case", [case for case in CASES if case.fixed], ids=str)
def test_a_fix_mends_it_and_announces_all_that_it_changes(case, make, real):
    folder, rule = make(case.fault), rules.registry()[case.rule]
    if rule.asks:
        assert case.rule not in {finding.rule for finding in check(make(case.fault), fix=True)[0].fixed}
    changes = real.watch(folder)
    (result,) = check(folder, fix=True, select=[case.rule])
    assert (result.findings, {finding.rule for finding in result.fixed}) == ([], {case.rule}), result.notes
    for name in result.files:
        assert any(note.startswith(f"{case.rule} ") and Path(name).name in note for note in result.notes), name
    assert bool(changes()) <= any(note.startswith(f"{case.rule} changes") for note in result.notes)


def test_a_fix_that_changes_more_than_its_rule_says_is_withheld(make, monkeypatch):
    folder = make(f.generic({"special_tokens_map_file": "/gone"}))
    rule = rules.registry()["stale-path"]
    sloppy = rule._replace(
        fix=lambda checked: checked.folder.with_json(f.CONFIG, {"tokenizer_class": f.GENERIC, "eos_token": "a"})
    )
    monkeypatch.setitem(rules.registry(), "stale-path", sloppy)
    before = f.snapshot(folder)
    (result,) = check(folder, fix=True, select=["stale-path"])
    assert "the proof failed" in result.notes[0] and f.snapshot(folder) == before


def test_copies_of_a_template_that_differ_are_not_fixed(make):
    (result,) = check(make(f.generic({"chat_template": "a"}, files={"chat_template.jinja": "b"})), fix=True)
    assert [(finding.rule, finding.fix) for finding in result.findings] == [("template-location", "no")]


@pytest.mark.parametrize(
    "model", ["openai-community/gpt2", "google/flan-t5-small", "openai/whisper-tiny", "facebook/wav2vec2-base-960h"]
)
def test_healthy_hub_models_have_no_errors(model, hub_model):
    assert check(hub_model(model))[0].status in ("clean", "findings")


def test_a_preset_is_checked_as_what_it_would_generate(preset):
    (result,) = check(preset("first_id: 0\ntokens: ['<|im_start|>']\nchat_template: chatml"))
    assert [(finding.rule, "`<|im_end|>`" in finding.message) for finding in result.findings] == [
        ("template-token-unknown", True)
    ]


def test_the_built_in_presets_have_no_errors():
    from migrator import resources

    assert [result for result in check(list(resources.presets())) if result.status not in ("clean", "findings")] == []


def test_the_only_record_of_an_id_is_not_fixed_away(make):
    folder = make(f.llama({f.DECODER: f.decoder(1, "<s>")}, {f.ADDED: {"<ent>": 310}}))
    (result,) = check(folder, fix=True, select=["legacy-file-stale"])
    assert "no other file has `<ent>`" in result.findings[0].message and f.load(folder / f.ADDED) == {"<ent>": 310}


def test_an_unreadable_folder_is_not_clean_under_any_rule(make):
    folder = make(f.generic() | {f.MAP: "{,}"})
    assert {check(folder, select=[rule])[0].status for rule in rules.registry()} == {"failed"}


def test_a_rule_that_was_merged_says_where_it_went(make):
    with pytest.raises(TokmigError, match="now part of `loaders-disagree`"):
        check(make(f.generic()), ignore=["class-overrides-pipeline"])


def test_the_verdict_comes_with_an_example_that_the_real_loaders_bear_out(make, real):
    folder = make(with_tokenizer_json(f.gpt2(), normalizer={"type": "Lowercase"}))
    (result,) = check(folder, select=["loaders-disagree"])
    assert result.portable is False
    assert result.readers == {"4.44": "same", "4.57": "same", "5.0": "differs", "5.27": "differs", f.TOKENIZER: "same"}
    example = result.findings[0].example
    assert example.ids == {reader: real.encode(reader, folder, example.text) for reader in ("4.57", "5.0", "5.27")}
    assert "migrate --portable" in result.findings[0].advice
    assert check(folder, fix=True, select=["loaders-disagree"])[0].portable


def test_a_flag_that_changes_no_id_is_no_finding(make):
    folder = make(f.without(f.gpt2(), f.TOKENIZER))  # its roles are `normalized` in transformers 4 alone
    assert findings(folder, "loaders-disagree") == []


def test_every_cause_of_a_failure_to_load_belongs_to_a_rule():
    source = "".join(path.read_text("utf-8") for path in Path(rules.__file__).parent.glob("*.py"))
    told_from_the_files = {Cause.MERGE_PAIRS, Cause.EXTRA_LIST, Cause.ENCODING}
    assert {cause for cause in Cause if f"Cause.{cause.name}" not in source} <= told_from_the_files


def test_a_fix_lists_the_decoder_that_it_wrote_and_the_key_that_it_dropped(make):
    generation = {"_from_model_config": True, "pad_token_id": -1}
    folder = make(f.bert({"cls_token": f.typed("[CLS]")}, {"generation_config.json": generation}))
    (result,) = check(folder, fix=True)
    notes = "\n".join(result.notes)
    assert "adds `added_tokens_decoder`" in notes and "drops `_from_model_config`" in notes
    assert "decoder-missing" in {finding.rule for finding in result.fixed}


def test_a_file_that_no_class_opens_is_no_error(make):
    assert findings(make(f.llama(files={"vocab.txt": b"a\n\xff\x80"})), "vocabulary-missing") == []


def test_no_error_rests_on_a_guess_about_a_class_of_the_folders_own(make):
    config = {"tokenizer_class": "Mine", "auto_map": {"AutoTokenizer": ["a.Mine", None]}, "pad_token": "<in its code>"}
    (result,) = check(make(f.llama(config | {f.DECODER: f.decoder(400, "<a>")})))
    assert (result.status, result.portable) == ("findings", False)


def test_clearing_run_settings_keeps_the_sides_and_the_pad_token(make, real):
    folder = make(f.generic(added=["<|endoftext|>"], truncation=CUT, padding=PADDED))
    changes = real.watch(folder)
    (result,) = check(folder, fix=True, select=["truncation-baked-in"])
    assert len(result.fixed) == 2 and changes() == {}


def test_an_exported_model_needs_the_map_beside_a_sentencepiece_model_too(make):
    files = f.without(f.llama(files={"model.onnx": b""}), f.MAP)
    (finding,) = findings(make(files), "legacy-file-needed")
    assert finding.file == f.MAP and "fastembed" in finding.harm
