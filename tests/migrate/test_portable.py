"""`migrate --portable`, held against the real readers."""

import base64

import pytest

from migrator import migrate, undo
from tests import folders as f
from tests.oracle.agreement import dissenters, seen_by, texts_for
from tests.oracle.consumers import in_javascript
from tests.random_folders import CLASSES, legacy_folder

BYTES = [bytes([byte]) for byte in range(256)]
RANKED = [*BYTES, b"he", b"ll", b"hell", b" t", b" the"]
SPECIAL = ["<unk>", "<s>", "</s>", "[INST]"]
TEKKEN = {
    "config": {
        "pattern": r" ?\p{L}+|\s|\S",
        "default_vocab_size": 270,
        "default_num_special_tokens": 10,
        "version": "v7",
    },
    "vocab": [
        {"rank": i, "token_bytes": base64.b64encode(t).decode(), "token_str": None} for i, t in enumerate(RANKED)
    ],
    "special_tokens": [{"rank": i, "token_str": text, "is_control": True} for i, text in enumerate(SPECIAL)],
}
T5_PIECES = f.piece_model("unigram", pad_id=0, eos_id=1, unk_id=2, bos_id=-1, normalization_rule_name="nmt_nfkc")
T5 = {"spiece.model": T5_PIECES, f.CONFIG: {"tokenizer_class": "T5Tokenizer", "extra_ids": 2}}
LETTERS = ["<pad>", "<s>", "</s>", "<unk>", "|", *f.LETTERS]
# {kind of folder: (its files, the class that it ends up with)}
KINDS = {
    "vocab.txt": (f.without(f.bert(), f.TOKENIZER), "BertTokenizer"),
    "vocab.json and merges": (f.without(f.gpt2(files={f.ADDED: {"<a>": 260}}), f.TOKENIZER), "GPT2Tokenizer"),
    "SentencePiece Unigram": (T5, f.GENERIC),
    "SentencePiece BPE": (f.llama(), f.GENERIC),
    "SentencePiece BPE, as 5 builds it": (f.llama({"legacy": False}), "LlamaTokenizer"),
    "tiktoken ranks": (
        {
            "tokenizer.model": "".join(f"{base64.b64encode(t).decode()} {i}\n" for i, t in enumerate(RANKED)),
            f.CONFIG: {"tokenizer_class": f.GENERIC, "eos_token": "<e>"},
        },
        f.GENERIC,
    ),
    "a normalizer that 5 drops": (
        f.gpt2() | {f.TOKENIZER: f.byte_bpe(normalizer={"type": "Lowercase"})[f.TOKENIZER]},
        f.GENERIC,
    ),
    "lists that differ": (f.generic({f.LIST: ["<a>"]}, files={f.MAP: {f.LIST: ["<b>"]}}), f.GENERIC),
    "letters, in Python": (
        {
            "vocab.json": {text: i for i, text in enumerate(LETTERS)},
            f.CONFIG: {"tokenizer_class": "Wav2Vec2CTCTokenizer"},
        },
        "Wav2Vec2CTCTokenizer",
    ),
    "residues, in Python": (
        {
            "vocab.txt": "\n".join(["<cls>", "<pad>", "<eos>", "<unk>", *f.LETTERS, "<mask>"]),
            f.CONFIG: {"tokenizer_class": "EsmTokenizer"},
        },
        "EsmTokenizer",
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_reader_gives_the_references_ids_afterwards(kind, make, real):
    files, class_name = KINDS[kind]
    folder = make(files)
    before, texts = f.snapshot(folder), texts_for(folder)
    reference = seen_by(real, "4.57", folder, texts)
    assert dissenters(real, folder, reference, texts)
    (result,) = migrate(folder, portable=True)
    assert (result.status, result.portable, set(result.readers.values())) == ("migrated", True, {"same"})
    assert dissenters(real, folder, reference, texts) == {}
    assert f.load(folder / f.CONFIG)["tokenizer_class"] == class_name
    assert set(result.files) <= {f.CONFIG, f.TOKENIZER} and set(before) <= set(f.snapshot(folder))
    assert migrate(folder, portable=True)[0].files == []
    undo(folder)
    assert f.snapshot(folder) == before


@pytest.mark.parametrize("kind", ["vocab.txt", "vocab.json and merges", "SentencePiece BPE", "tiktoken ranks"])
def test_javascript_reads_the_file_that_is_made(kind, make, real):
    folder, text = make(KINDS[kind][0]), "hello the  world, é"
    ids = real.encode("4.57", folder, text)
    migrate(folder, portable=True)
    assert in_javascript(folder, text)["ids"] == ids


def test_a_token_with_two_ids_is_not_pinned(make, real):
    config = {"tokenizer_class": "ByT5Tokenizer", "extra_ids": 0, "eos_token": "<a>", f.LIST: ["<d>"]}
    folder = make({f.CONFIG: config, f.ADDED: {"<a>": 30}})
    changes = real.watch(folder, ["4.57"])
    migrate(folder, portable=True)
    assert changes() == {}


@pytest.mark.parametrize("start", range(0, 4 * len(CLASSES), len(CLASSES)))
def test_no_random_folder_is_called_portable_falsely_or_harmed(start, make, real):
    portable = 0
    for seed in range(start, start + len(CLASSES)):
        folder = make(legacy_folder(seed))
        texts = texts_for(folder)
        reference = seen_by(real, "4.57", folder, texts)
        if "error" in reference or not isinstance(reference["pair"], list):
            continue
        before = dissenters(real, folder, reference, texts)
        (result,) = migrate(folder, portable=True)
        after = dissenters(real, folder, reference, texts)
        assert after.keys() <= before.keys() and "4.57" not in after, seed
        assert not after if result.portable else any("not portable: " in note for note in result.notes), (seed, after)
        assert migrate(folder, portable=True)[0].files == [], seed
        portable += result.portable
    assert portable > 0.3 * len(CLASSES)


def test_it_says_what_changes_for_whom_with_ids_that_are_real(make, real):
    folder, text = make(KINDS["a normalizer that 5 drops"][0]), "Hello world"
    old, new = (str(real.encode(name, folder, text)) for name in ("5.27", "4.57"))
    assert (
        f"for 5.0 and 5.27: `{text}` was {old} and is now {new}, as in 4.57" in migrate(folder, portable=True)[0].notes
    )


def test_prefer_5_makes_the_newest_version_the_reference(make, real):
    folder = make(f.llama())
    texts = texts_for(folder)
    reference = seen_by(real, "5.27", folder, texts)
    assert migrate(folder, portable=True, prefer=5)[0].portable
    assert dissenters(real, folder, reference, texts) == {}


def test_tekken_gets_the_ids_that_mistral_common_gives(make, real):
    from mistral_common.tokens.tokenizers.tekken import Tekkenizer

    folder, text = make({"tekken.json": TEKKEN}), "hello the é"
    ids = Tekkenizer.from_file(folder / "tekken.json").encode(text, bos=False, eos=False)
    assert migrate(folder, portable=True)[0].portable
    assert [real.encode(name, folder, f"[INST]{text}") for name in ("4.44", "4.57", "5.0", "5.27")] == [[3, *ids]] * 4


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (
            T5 | {"preprocessor_config.json": {"processor_class": "Pix2StructProcessor"}},
            "Pix2StructProcessor asks for it",
        ),
        (
            {
                "sentencepiece.bpe.model": f.piece_model("unigram", normalization_rule_name="nmt_nfkc"),
                f.CONFIG: {"tokenizer_class": "MBartTokenizer"},
            },
            "MBartTokenizer must stay, for source and target languages",
        ),
        (f.llama({"auto_map": {"AutoTokenizer": ["a.B", None]}}), "code of its own"),
        (f.gpt2(files={"config.json": {"model_type": "gpt2", "n_layer": "two"}}), "`n_layer` in config.json"),
        ({f.CONFIG: {"tokenizer_class": "ByT5Tokenizer"}}, "splits text with code of its own"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_made_portable_keeps_its_class_and_names_the_obstacle(files, words, make):
    folder = make(files)
    (result,) = migrate(folder, portable=True)
    assert result.portable is False and words in result.notes[-1]
    assert f.load(folder / f.CONFIG)["tokenizer_class"] == files[f.CONFIG]["tokenizer_class"]
    assert migrate(folder, portable=True)[0].files == []


def test_a_part_of_a_diffusers_pipeline_keeps_its_class(make):
    pipeline = make({"model_index.json": {"tokenizer": ["transformers", "T5Tokenizer"]}})
    f.write(pipeline / "tokenizer", T5)
    (result,) = migrate(pipeline, portable=True)
    assert "diffusers asks for it" in result.notes[-1] and result.readers[f.TOKENIZER] == "same"


def test_a_change_of_class_keeps_the_inputs_that_the_model_is_given(make, real):
    folder = make(T5)
    names = real["4.57"].observe(folder)["settings"]["model_input_names"]
    migrate(folder, portable=True)
    assert [real[one].observe(folder)["settings"]["model_input_names"] for one in ("4.44", "4.57", "5.27")] == [
        names
    ] * 3


def test_a_plain_migration_marks_the_folders_that_readers_still_disagree_on(make, tokmig):
    for name, files in {"a": f.llama(), "b": KINDS["a normalizer that 5 drops"][0], "c": f.gpt2()}.items():
        make(files, f"tree/{name}")
    summary = tokmig("migrate", "tree").stderr
    assert "2  " in summary.partition("disagree")[0].splitlines()[-1] and "tokmig migrate tree --portable" in summary


def test_a_change_of_class_is_explained_where_only_the_model_type_named_one(make):
    folder = make(T5 | {f.CONFIG: {"extra_ids": 2}, "config.json": {"model_type": "t5"}})
    assert "since the class that `model_type` implies" in " ".join(migrate(folder, portable=True)[0].notes)
