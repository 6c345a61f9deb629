"""Differences that are easy to overlook, each through the public API."""

import codecs
import copy
import json

import pytest

from migrator import TokmigError, check, migrate, rules, verify
from tests import folders as f
from tests.compare.specimens import specimens

PADDING = {"strategy": {"Fixed": 8}, "direction": "Right", "pad_id": 259, "pad_type_id": 0, "pad_token": "!"}


def with_model(files, **members):
    file = files[f.TOKENIZER]
    return files | {f.TOKENIZER: file | {"model": file["model"] | members}}


def with_members(files, **members):
    return files | {f.TOKENIZER: files[f.TOKENIZER] | members}


def named_template(text):
    return f.generic({"chat_template": [{"name": "default", "template": "x"}, {"name": "__rag", "template": text}]})


def spaced_merge(merge):
    return with_model(f.generic(), vocab={"a": 0, "b": 1, "a ": 2, " b": 3, "a b": 4}, merges=[merge])


def with_symbol(kind):
    return {
        "spiece.model": f.piece_model(**{kind: ("__en__",)}),
        f.CONFIG: {"tokenizer_class": "BertGenerationTokenizer"},
    }


def stopping(**settings):
    return f.generic(files={"generation_config.json": settings})


def spare(name, contents):
    return f.generic(files={name: contents})


def pairs():
    own, phobert, marian = (specimens()[kind] for kind in ("own code", "PhoBERT", "Marian"))
    symbols = (with_symbol(kind) for kind in ("control_symbols", "user_defined_symbols"))
    fused = specimens()["BPE with an unknown token"]
    repeats = (f.generic(files={f.TOKENIZER: f.unigram(["<unk>", text, "a", "b"])}) for text in "ab")
    return {
        "__rag": (named_template("a"), named_template("b")),
        "__en__": tuple(symbols),
        "merge 1": (spaced_merge(["a ", "b"]), spaced_merge(["a", " b"])),
        "bpe.codes": (phobert, phobert | {"bpe.codes": "l o</w> 8\n"}),
        "target.spm": (marian, marian | {"target.spm": f.piece_model("bpe")}),
        "own.py": (own, own | {"own.py": own["own.py"].replace("list(text)", "text.split()")}),
        "letters.json": (own, own | {"letters.json": {"letters": list("?ba")}}),
        "stop ids: [259] became [259, 1]": (stopping(eos_token_id=259), stopping(eos_token_id=[259, 1])),
        "stop ids: unset became [1]": (f.generic(), stopping(eos_token_id=1)),
        "stop strings": (stopping(stop_strings=["a"]), stopping(stop_strings=["b"])),
        "suppress_tokens": (stopping(suppress_tokens=[1]), stopping(suppress_tokens=[2])),
        "text_config.image_token_id": tuple(
            spare("config.json", {"text_config": {"image_token_id": i}}) for i in (1, 2)
        ),
        "chat_template.json": tuple(spare("chat_template.json", {"chat_template": text}) for text in "ab"),
        "(in vocab.json)": (spare("vocab.json", {"a": 0}), spare("vocab.json", {"a": 1})),
        "fuse_unk": (fused, with_model(fused, fuse_unk=False)),
        "padding": tuple(with_members(f.generic(), padding=PADDING | {"strategy": {"Fixed": n}}) for n in (8, 9)),
        "id 1: a second `a` became a second `b`": tuple(repeats),
        "layout of merges.txt": (f.gpt2(), f.gpt2(files={"merges.txt": f.gpt2()["merges.txt"].rstrip()})),
    }


@pytest.mark.parametrize("told", pairs())
def test_verify_tells_the_difference(told, make):
    old, new = pairs()[told]
    result = verify(make(old), make(new))
    assert result.status == "different" and any(told in line for line in result.differences), result.differences


def without_merges(file):
    file["model"]["merges"] = []


def with_a_fixed_length(file):
    file["padding"] = PADDING


def with_a_normalizer(file):
    file["normalizer"] = {"type": "Lowercase"}


@pytest.mark.parametrize("harm", [without_merges, with_a_fixed_length, with_a_normalizer])
def test_a_fix_that_does_harm_on_the_side_is_not_written(harm, make, monkeypatch):
    rule = rules.registry()["merges-format"]
    files = with_model(f.generic({"pad_token": "!", f.DECODER: {}}), merges=[["h", "e"]])

    def harmful(checked):
        file = copy.deepcopy(with_model(files, merges=["h e"])[f.TOKENIZER])
        harm(file)
        return checked.folder.with_changes({f.TOKENIZER: json.dumps(file).encode()})

    monkeypatch.setitem(rules.registry(), "merges-format", rule._replace(fix=harmful))
    folder = make(files)
    before = f.snapshot(folder)
    (result,) = check(folder, fix=True, select=["merges-format"])
    assert f.snapshot(folder) == before and "the proof failed" in " ".join(result.notes)


def test_a_piece_that_is_there_twice_is_pinned_as_loaders_number_it(make, real):
    pieces = [text for half in "ab" for text in ("<end>", *(f"{half}{number}" for number in range(9000)))]
    folder = make(f.generic({"eos_token": "<end>"}, files={f.TOKENIZER: f.unigram(["<unk>", *pieces])}))
    token_id = real.encode("4.57", folder, "<end>")
    migrate(folder)
    assert [f.ids_in(f.load(folder / f.CONFIG))["<end>"]] == token_id == [9002]


@pytest.mark.parametrize("member", [{"a": 1}, {}])
def test_a_large_file_with_an_object_after_the_vocabulary(member, make):
    vocab = {f"word{number}": number for number in range(9000)} | {"<unk>": 9000}
    file = f.tokenizer_json({"type": "WordLevel", "unk_token": "<unk>", "vocab": vocab, "more": member})
    folder = make(f.generic({"eos_token": "<new>"}, files={f.TOKENIZER: file}))
    assert migrate(folder)[0].status == "migrated" and f.ids_in(f.load(folder / f.CONFIG)) == {"<new>": 9001}


@pytest.mark.parametrize(("files", "name"), [(f.bert(), "vocab.txt"), (f.gpt2(), "merges.txt")], ids=["txt", "merges"])
def test_a_byte_order_mark_is_read_as_loaders_read_it(files, name, make, real):
    clean = f.without(files, f.TOKENIZER) | {f.MAP: {}}
    folder = make(clean | {name: codecs.BOM_UTF8 + clean[name].encode()})
    try:
        assert verify(make(clean), folder).status == "different"
    except TokmigError as error:
        assert "byte-order mark" in str(error)
    changes = real.watch(folder)
    (result,) = migrate(folder)
    assert changes() == {}
    assert [loader for loader in result.proved if real.error(loader, folder)] == []
