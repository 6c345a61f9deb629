"""`check` on the real folders beside the checkout and on Hub models, held against the judges and the real loaders."""

from functools import cache
from pathlib import Path

import pytest
from shared_folders import CORPORA, SHARED, agree, copy_of

from migrator import check, migrate
from migrator.formats import model_configs
from migrator.formats.folder import Folder
from migrator.locations.locate import locate_one
from tests import folders as f
from tests.conftest import _own_journal_and_directory, real  # noqa: F401
from tests.oracle.consumers import in_tokenizers, in_transformers
from tests.oracle.loaders import NAMES
from tests.rules.test_rules import CASES

HUB_MODELS = """openai-community/gpt2 distilbert/distilgpt2 google-t5/t5-small google/flan-t5-small
    google-bert/bert-base-uncased google-bert/bert-base-cased distilbert/distilbert-base-uncased dslim/bert-base-NER
    FacebookAI/roberta-base FacebookAI/xlm-roberta-base facebook/bart-large-cnn sentence-transformers/all-MiniLM-L6-v2
    sentence-transformers/all-mpnet-base-v2 EleutherAI/pythia-70m HuggingFaceTB/SmolLM2-135M-Instruct
    openai/whisper-tiny facebook/wav2vec2-base-960h"""
_STOP_IDS = """
import json, os, sys, transformers as t
if os.path.exists(sys.argv[1] + "/generation_config.json"):
    stops = t.GenerationConfig.from_pretrained(sys.argv[1]).eos_token_id
else:
    stops = t.GenerationConfig.from_model_config(t.PretrainedConfig.from_pretrained(sys.argv[1])).eos_token_id
print(json.dumps(stops if isinstance(stops, list) else [stops]))
"""


@pytest.fixture(scope="module", params=[*CORPORA, "hub"])
def tree(request, tmp_path_factory):
    if request.param in CORPORA:
        return SHARED / request.param
    root = tmp_path_factory.mktemp("hub")
    for model in HUB_MODELS.split():
        files = locate_one(f"hf://{model}").open().files
        f.write(root / model.partition("/")[2], {name: file.data for name, file in files.items()})
    return root


@pytest.fixture(scope="module")
def results(tree):
    found = {Path(result.path).name: result for result in check(tree) if Path(result.path).parent == tree}
    assert len(found) >= len(HUB_MODELS.split())
    return found


@pytest.fixture(scope="module")
def agreement(tree):
    return agree().agreement(tree)


def test_the_verdict_is_the_judges(results, agreement, real):  # noqa: F811
    def readers(name):
        kinds = {reader: kind for reader, (kind, _) in agreement[name].items()}
        return {
            one: "same" if one not in kinds else "fails" if kinds[one] == "fails" else "differs"
            for one in agree().READERS
        }

    portable = [name for name, result in results.items() if result.portable]
    assert [name for name in portable if agreement.get(name)] == []
    # The judge passes over a class that encodes no plain text, such as one that needs boxes. That must still load.
    assert [
        name for name in portable if name not in agreement and does_not_load(real, Path(results[name].path), None)
    ] == []
    wrong = [name for name in agreement if bool(results[name].portable) != (not agreement[name])]
    inexact = {
        name: (results[name].readers, agreement[name]) for name in agreement if results[name].readers != readers(name)
    }
    print(f"of {len(agreement)} verdicts, {len(wrong)} are wrong and {len(inexact)} differ for some reader: {inexact}")
    assert len(wrong) <= 0.05 * len(agreement), wrong


def test_each_example_gives_those_ids(results, real):  # noqa: F811
    examples = [(Path(r.path), one.example) for r in results.values() for one in r.findings or () if one.example]
    seen = agree().encodings([(folder, [example.text]) for folder, example in examples])
    wrong = []
    for index, (folder, example) in enumerate(examples):
        for reader, ids in example.ids.items():
            if reader in seen:
                actual = seen[reader][index].get("encode", {}).get(example.text)
            else:
                actual = real.encode(reader, folder, example.text)
            wrong += [(folder.name, reader, example.text, ids, actual)] if actual != ids else []
    print(f"{len(examples)} examples")
    assert examples and wrong == []


@cache
def observed(loader, folder):
    return loader.observe(folder, vocabulary=False)


def does_not_load(real, folder, _):  # noqa: F811
    seen = (observed(real[name], folder) for name in reversed(NAMES))
    return any("error" in one or one["length"] < agree().SHORTEST_REAL_VOCABULARY for one in seen)


def a_stated_id_is_not_kept(real, folder, _):  # noqa: F811
    config, _, added, file = (agree().compare.read(folder / name) for name in (f.CONFIG, f.MAP, f.ADDED, f.TOKENIZER))
    stated = [(token["content"], int(i)) for i, token in config.get(f.DECODER, {}).items()]
    stated += [(token["content"], token["id"]) for token in file.get("added_tokens", ())]
    stated += [] if f.DECODER in config else added.items()
    texts = [text for text, _ in stated]
    encodings = [real[name].observe(folder, texts, vocabulary=False).get("encoding") for name in NAMES]
    encodings.append(agree().encodings([(folder, texts)], [f.TOKENIZER])[f.TOKENIZER][0].get("encode"))
    lost = [isinstance(one[text], str) or i not in one[text] for one in filter(None, encodings) for text, i in stated]
    return any(lost) or not any(encodings)


def encoding_raises(real, folder, _):  # noqa: F811
    seen = agree().encodings([(folder, ["Z7~é你🙂"])], ["4.57"])["4.57"][0]
    return isinstance(seen["encode"]["Z7~é你🙂"], str)


def outgrows_the_embeddings(real, folder, finding):  # noqa: F811
    lengths = [observed(real[name], folder).get("length", 0) for name in NAMES]
    return max(lengths) > model_configs.embedding_rows(Folder.at(str(folder)))


def does_not_stop(real, folder, finding):  # noqa: F811
    token_id = int(finding.cause.partition("` (")[2].partition(")")[0])
    return token_id not in in_transformers(_STOP_IDS, folder)


def is_split(real, folder, finding):  # noqa: F811
    marker = finding.cause.split("`")[1]
    tables = [one["tokens"] for name in NAMES if "tokens" in (one := observed(real[name], folder))]
    return tables and all(token[0] != marker for table in tables for token in table.values())


SYMPTOMS = {
    "added-token-conflict": a_stated_id_is_not_kept,
    "id-gap-or-collision": a_stated_id_is_not_kept,
    "id-past-embedding": outgrows_the_embeddings,
    "role-unresolved": encoding_raises,
    "stop-token-mismatch": does_not_stop,
    "template-token-unknown": is_split,
    "unknown-text-lost": encoding_raises,
}


def test_every_error_shows_in_a_real_consumer(results, real):  # noqa: F811
    """A rule that has no symptom of its own here claims that the folder does not load."""
    errors = [(Path(r.path), one) for r in results.values() for one in r.findings or () if one.severity == "error"]
    unconfirmed = [
        (folder.name, finding.rule, finding.cause)
        for folder, finding in errors
        if not SYMPTOMS.get(finding.rule, does_not_load)(real, folder, finding)
    ]
    print(f"{len(errors)} errors in {len({folder for folder, _ in errors})} folders")
    assert unconfirmed == []


def test_a_portable_folder_is_warned_only_of_what_has_a_symptom(results, agreement):
    with_symptom = {case.rule for case in CASES if case.symptom} - {"loaders-disagree"}
    portable = [name for name, disagreements in agreement.items() if not disagreements]
    warnings = {(name, one.rule) for name in portable for one in results[name].findings if one.severity == "warning"}
    print(sorted(warnings))
    assert [(name, rule) for name, rule in warnings if rule not in with_symptom] == []


def test_every_folder_that_a_loader_refuses_has_a_finding(results, real):  # noqa: F811
    causes = """vocabulary-missing slow-files-missing tokenizer-class-unportable extra-special-list stale-path own-code
        setting-invalid map-object-list merges-format file-unreadable role-object-form tokenizer-json-invalid
        loader-fails"""
    unexplained = [r for r in results.values() if not any(one.rule in causes.split() for one in r.findings or ())]
    seen = {(Path(r.path).name, name): observed(real[name], Path(r.path)) for r in unexplained for name in NAMES}
    # A class may want a package, such as fugashi, that the loaders' environments lack. That is no fault of the folder.
    errors = {key: one["error"] for key, one in seen.items() if "error" in one}
    assert {key: error for key, error in errors.items() if not error.startswith("ModuleNotFoundError")} == {}


def errors_in(results):
    return {(Path(r.path).name, one.rule) for r in results for one in r.findings or () if one.severity == "error"}


@pytest.mark.parametrize("name", CORPORA)
def test_fixes_break_nothing_and_announce_each_change(name):
    results = check(copy_of(name), fix=True)
    notes = {Path(result.path).name: result.notes for result in results}
    (before := Path("before")).mkdir()
    for folder in (Path(result.path).name for result in results if result.files):
        (before / folder).symlink_to(SHARED / name / folder)
    unannounced = []
    for folder, by_loader in agree().compare.compare(before, Path(name), NAMES).items():
        announced = [note for note in notes[folder] if note.split()[1] == "changes"]
        for loader, (verdict, difference) in by_loader.items():
            is_told = any(loader in note or "(in " not in note for note in announced)
            if verdict == "broke" or (verdict == "changed" and not is_told):
                unannounced.append((folder, loader, difference))
    assert unannounced == []
    print([note for told in notes.values() for note in told if "is not fixed" in note])
    originals = check(SHARED / name)
    assert errors_in(results) <= errors_in(originals)
    assert [new.path for old, new in zip(originals, results, strict=True) if old.portable and not new.portable] == []
    assert [result.path for result in check(name, fix=True) if result.files] == []


def test_migrating_makes_no_new_error():
    migrate(tree := copy_of("corpus-wide"))
    assert errors_in(check(tree)) <= errors_in(check(SHARED / "corpus-wide"))


def fixed_case(name, rule, severity):
    folder = copy_of(f"cases/{name}")
    assert (rule, severity) in {(finding.rule, finding.severity) for finding in check(folder)[0].findings}
    (result,) = check(folder, fix=True)
    assert rule in {finding.rule for finding in result.fixed} and result.status != "errors"
    return folder


def test_camembert_class_over_bpe(real):  # noqa: F811
    folder = fixed_case("camembert-class-over-bpe", "loader-fails", "error")
    ids = f.load(folder / f.TOKENIZER)["model"]["vocab"]
    for name in agree().READERS[:-1]:
        assert real.encode(name, folder, "hello world")[1:-1] == [ids["▁hello"], ids["▁world"]]


def test_merges_hold_spaces():
    folder = fixed_case("merges-hold-spaces", "tokenizer-json-invalid", "error")
    ids = f.load(folder / f.TOKENIZER)["model"]["vocab"]
    assert in_tokenizers("0.23", folder, "ab ab")["ids"] == [ids["ab "], ids["ab"]]


def test_truncation_baked_in():
    assert (
        f.load(fixed_case("truncation-baked-in", "truncation-baked-in", "warning") / f.TOKENIZER)["truncation"] is None
    )


def test_max_length_unset():
    assert f.load(fixed_case("max-length-unset", "max-length-unset", "warning") / f.CONFIG)["model_max_length"] == 32


def test_model_type_untagged():
    folder = fixed_case("model-type-untagged", "model-type-untagged", "warning")
    assert f.load(folder / f.TOKENIZER)["model"]["type"] == "BPE"
