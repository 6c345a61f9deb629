"""`migrate --portable` and `show` on real folders and Hub models, against the judges and the real consumers."""

import inspect
import json
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from shared_folders import CORPORA, SHARED, agree, copy_of

from migrator import TokmigError, migrate, show
from tests import folders as f
from tests.conftest import _own_journal_and_directory, hub_model, make, real  # noqa: F401
from tests.oracle.agreement import dissenters, seen_by
from tests.oracle.consumers import all_in_javascript, with_torch

HUB_MODELS = """openai-community/gpt2 google-t5/t5-small google/flan-t5-small google-bert/bert-base-uncased
    google-bert/bert-base-multilingual-cased distilbert/distilbert-base-uncased FacebookAI/roberta-base
    FacebookAI/xlm-roberta-base facebook/bart-large-cnn dslim/bert-base-NER intfloat/e5-small-v2
    sentence-transformers/all-mpnet-base-v2 sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
    openai/whisper-tiny facebook/wav2vec2-base-960h HuggingFaceTB/SmolLM2-135M-Instruct EleutherAI/pythia-70m"""


def test_most_real_folders_become_portable_and_none_is_called_so_falsely():
    portable = 0
    for name in CORPORA:
        tree = copy_of(name)
        results = {Path(result.path).name: result for result in migrate(tree, portable=True)}
        assert "internal error" not in {result.cause for result in results.values()}
        assert [result.path for result in migrate(tree, portable=True) if result.files] == []
        before = agree().agreement(SHARED / name, SHARED / name)
        for folder, dissent in agree().agreement(tree, SHARED / name).items():
            result = results[folder]
            assert dissent.keys() <= before[folder].keys(), folder
            assert not dissent if result.portable else any("not portable: " in note for note in result.notes), folder
            portable += not dissent
    print(f"{portable} folders are portable")
    assert portable >= 65


@pytest.mark.parametrize("name", CORPORA)
def test_every_id_that_show_prints_is_the_real_loaders(name, real):  # noqa: F811
    for folder in sorted(path for path in (SHARED / name).iterdir() if path.is_dir()):
        try:
            overview = show(folder)
        except TokmigError:
            continue
        if loader := overview.notes[0].partition("as transformers ")[2].partition(" ")[0]:
            seen = real[loader].observe(folder, vocabulary=False)
            if "error" not in seen:  # it may need a package that the loader's environment lacks
                rows = {int(token_id): row[0] for token_id, row in seen["tokens"].items()}
                assert {i: token.content for i, token in overview.tokens.table.items()}.items() <= rows.items(), folder


def unseen_lines():
    """Code from Python's own library, and words of many languages from a multilingual vocabulary."""
    from huggingface_hub import hf_hub_download

    rng = random.Random(0)
    code = [line for module in (json.decoder, shutil, random) for line in inspect.getsource(module).splitlines(True)]
    path = hf_hub_download("google-bert/bert-base-multilingual-cased", "vocab.txt")
    words = [word.removeprefix("##") for word in Path(path).read_text("utf-8").split("\n")[200:]]
    prose = [" ".join(rng.choices(words, k=8)) + rng.choice(["", ".", "\n", "  "]) for _ in range(1500)]
    return list(dict.fromkeys([*rng.sample(code, 1500), *prose]))


@pytest.mark.parametrize("model", HUB_MODELS.split())
def test_hub_models_agree_on_thousands_of_unseen_lines(model, hub_model, real):  # noqa: F811
    folder, lines = hub_model(model), unseen_lines()
    reference = seen_by(real, "4.57", folder, lines)
    has_both = (folder / f.TOKENIZER).exists() and (folder / f.CONFIG).exists()
    before = all_in_javascript(folder, lines) if has_both else [None] * len(lines)
    (result,) = migrate(folder, portable=True)
    assert result.portable, result.notes
    assert dissenters(real, folder, reference, lines) == {}
    assert migrate(folder, portable=True)[0].files == []
    after = all_in_javascript(folder, lines)
    differing = [i for i, line in enumerate(lines) if after[i] != reference["encoding"][line]]
    print(f"{model}: JavaScript differs on {len(differing)} of {len(lines)} lines", [lines[i] for i in differing[:2]])
    # Its engine breaks Unigram ties and splits non-ASCII digits in its own way, in the Hub's own file too.
    assert [lines[i] for i in differing if after[i] != before[i]] == []


_USES = """
import json, sys, numpy, torch, transformers as t
whisper, clip, mbart, bert, t5, gpt2 = sys.argv[1:]
seen = {}
processor = t.WhisperProcessor.from_pretrained(whisper)
prompt = processor.get_decoder_prompt_ids(language="french", task="translate")
seen["whisper"] = prompt, processor.batch_decode([[50258, 50364, 2425, 1002, 50464]], decode_with_timestamps=True)
processor = t.CLIPProcessor.from_pretrained(clip)
ids = processor(text=["A photo of  two Cats"], padding="max_length")["input_ids"]
seen["clip"] = ids, processor.batch_decode(ids, skip_special_tokens=True)
tokenizer = t.AutoTokenizer.from_pretrained(mbart, src_lang="de_DE", tgt_lang="ro_RO")
seen["mbart"] = dict(tokenizer("Hallo Welt", text_target="Salut"))
seen["bert"] = dict(t.AutoTokenizer.from_pretrained(bert)("First text", "second one", return_offsets_mapping=True))
models = ("google/flan-t5-small", t5, t.AutoModelForSeq2SeqLM), ("distilbert/distilgpt2", gpt2, t.AutoModelForCausalLM)
for name, path, kind in models:
    tokenizer = t.AutoTokenizer.from_pretrained(path)
    inputs = tokenizer("Translate to German: How old are you?", return_tensors="pt")
    seen[name] = tokenizer.batch_decode(kind.from_pretrained(name).generate(**inputs, max_new_tokens=8))
print(json.dumps(seen))
"""


def test_processors_languages_pairs_and_generate_work_as_before(hub_model):  # noqa: F811
    whisper, bert, t5, gpt2 = map(
        hub_model, ["openai/whisper-tiny", "dslim/bert-base-NER", "google/flan-t5-small", "distilbert/distilgpt2"]
    )
    clip, mbart = copy_of("corpus-wide/stablematerials-processor"), copy_of("corpus/translation-model")
    for folder in (whisper, clip, gpt2):
        (folder / f.TOKENIZER).unlink()
    folders = whisper, clip, mbart, bert, t5, gpt2
    before = with_torch(_USES, *folders)
    assert all(result.files for result in migrate(folders, portable=True))
    assert with_torch(_USES, *folders) == before and set(before["bert"]["token_type_ids"]) == {0, 1}


_EMBEDS = """
import json, sys
sys.path.append(sys.argv[2])
from sentence_transformers import SentenceTransformer
print(json.dumps(SentenceTransformer(sys.argv[1]).encode(["Héllo,  wörld ＡＢ", "你好 123"]).tolist()))
"""  # noqa: RUF001


def test_sentence_transformers_embeds_as_before(tmp_path):
    from huggingface_hub import snapshot_download

    wanted = ["*.json", "*.txt", "model.safetensors"]
    folder = snapshot_download("sentence-transformers/all-MiniLM-L6-v2", allow_patterns=wanted, local_dir="model")
    Path(folder, f.TOKENIZER).unlink()
    # Without their own requirements, which would bring a second PyTorch.
    packages = [
        "sentence-transformers==5.1.2",
        "scikit-learn",
        "scipy",
        "joblib",
        "threadpoolctl",
        "narwhals",
        "cloudpickle",
    ]
    install = ["uv", "pip", "install", "-q", "--no-deps", "--python", sys.executable, "--target", tmp_path / "more"]
    subprocess.run([*install, *packages], check=True)
    before = with_torch(_EMBEDS, folder, tmp_path / "more")
    assert f.TOKENIZER in migrate(folder, portable=True)[0].files
    assert with_torch(_EMBEDS, folder, tmp_path / "more") == before
