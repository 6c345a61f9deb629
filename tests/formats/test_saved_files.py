"""Files as people save them give the result of a clean file, or a message that names the cause."""

import base64
import json

import pytest

from migrator import TokmigError, check, generate, migrate, show, verify
from tests import folders as f
from tests.weights import models

PIECES = [*(bytes([byte]) for byte in range(256)), b"he"]
RANKS = "".join(f"{base64.b64encode(piece).decode()} {rank}\n" for rank, piece in enumerate(PIECES))
RANKED = {"tokenizer.model": RANKS, f.CONFIG: {"tokenizer_class": f.GENERIC, "eos_token": "<e>"}}
NO_VOCABULARY = {f.CONFIG: {"tokenizer_class": f.GENERIC}, f.MAP: {"eos_token": "<e>"}}
SAVED_RANKS = {
    "a byte-order mark": RANKS.encode("utf-8-sig"),
    "UTF-16": RANKS.encode("utf-16"),
    "CR": RANKS.replace("\n", "\r"),
    "trailing spaces": RANKS.replace("\n", " \n"),
    "a blank first line": "\n" + RANKS,
}


@pytest.mark.parametrize("way", SAVED_RANKS)
def test_ranks_are_told_from_a_sentencepiece_model(way, make):
    assert show(make(RANKED | {"tokenizer.model": SAVED_RANKS[way]})).tokens.ids == {"<e>": len(PIECES)}
    folder = make(NO_VOCABULARY)
    migrate(folder, vocab=make({"ranks": SAVED_RANKS[way]}) / "ranks")
    assert f.ids_in(f.load(folder / f.CONFIG)) == {"<e>": len(PIECES)}


@pytest.mark.parametrize(("text", "cause"), [("", "is empty"), (RANKS + " \n", ":258: tiktoken refuses a line of sp")])
def test_ranks_that_tiktoken_cannot_use(text, cause, make):
    with pytest.raises(TokmigError, match=cause):
        show(make({"a.tiktoken": text}) / "a.tiktoken")


def test_json_after_a_blank_line_is_no_sentencepiece_model(preset):
    assert show(preset('\n{\n"first_id": 7, "tokens": ["<a>"]}', "p.json")).tokens.ids == {"<a>": 7}


def encoded(files, name, encoding):
    text = files[name] if isinstance(files[name], str) else json.dumps(files[name])
    return files | {name: text.encode(encoding)}


@pytest.mark.parametrize(
    ("files", "name"),
    [
        (f.without(f.bert(), f.TOKENIZER), "vocab.txt"),
        (f.without(f.gpt2(), f.TOKENIZER), "merges.txt"),
        (RANKED, "tokenizer.model"),
    ],
)
def test_no_loader_reads_lines_in_utf16_until_they_are_fixed(files, name, make, real):
    folder = make(encoded(files, name, "utf-16"))
    assert real.error("4.57", folder) and check(folder)[0].readers["4.57"] == "fails"
    check(folder, fix=True, select=["file-unreadable"])
    assert (folder / name).read_bytes() == files[name].encode()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize(("name", "text"), [("additional_chat_templates/a.jinja", "é"), ("adapter_config.json", "{}")])
def test_check_mends_the_encoding(name, text, encoding, make):
    folder = make(f.generic() | {"chat_template.jinja": "a", name: text.encode(encoding)})
    check(folder, fix=True, select=["file-unreadable"])
    assert (folder / name).read_bytes() == text.encode()


def test_an_index_with_a_byte_order_mark_is_an_error(make):
    files = encoded(f.generic() | models.sharded(models.tensors()), models.INDEX, "utf-8-sig")
    (finding,) = check(make(files), select=["weights-unreadable"])[0].findings
    assert (finding.file, finding.severity) == (models.INDEX, "error")


@pytest.mark.parametrize("name", [f.CONFIG, f.MAP, f.ADDED, "vocab.json"])
def test_portable_gives_the_same_for_a_byte_order_mark(name, make):
    files = f.without(f.gpt2(files={f.MAP: {"pad_token": "<p>"}, f.ADDED: {"<p>": 260}}), f.TOKENIZER)
    clean, marked = make(files), make(encoded(files, name, "utf-8-sig"))
    assert [result.portable for result in migrate([clean, marked], portable=True)] == [True, True]
    assert verify(clean, marked).status == "equivalent"


def test_the_length_of_a_sentence_model_never_silently_becomes_the_positions(make):
    name = "sentence_bert_config.json"
    files = f.generic() | {"config.json": models.config(max_position_embeddings=512), name: {"max_seq_length": 128}}
    folder = make(encoded(files, name, "utf-8-sig"))
    check(folder, fix=True, select=["max-length-unset"])
    assert f.load(folder / f.CONFIG)["model_max_length"] == 128
    assert "trailing comma" in check(make(files | {name: '{"max_seq_length": 128,}'}))[0].message


def test_verify_tells_a_number_from_its_text(make):
    old, new = (make(f.generic({"model_max_length": length})) for length in (64, "64"))
    assert verify(old, new).differences == ['model_max_length: 64 became "64"']


@pytest.mark.parametrize(
    ("files", "name"),
    [(f.without(f.gpt2(), f.TOKENIZER), name) for name in ("vocab.json", "merges.txt")] + [(RANKED, "tokenizer.model")],
)
def test_a_base_in_utf16_gives_the_same_release(files, name, make, tmp_path):
    generate("chatml", base=make(files), out="clean")
    generate("chatml", base=make(encoded(files, name, "utf-16")), out="saved")
    assert verify("clean", "saved").status == "equivalent"
    assert f.load(tmp_path / "saved" / f.TOKENIZER) == f.load(tmp_path / "clean" / f.TOKENIZER)


def test_a_space_after_every_token_is_named(make):
    files = f.without(f.bert(), f.TOKENIZER)
    folder = make(files | {"vocab.txt": files["vocab.txt"].replace("\n", " \n")})
    assert "every line ends in a space" in migrate(folder, portable=True)[0].message


def test_ids_as_text_are_a_finding_on_their_file(make):
    (result,) = check(make(f.without(f.gpt2(), f.TOKENIZER) | {"vocab.json": {"a": "0"}}))
    assert [one.file for one in result.findings if one.severity == "error"] == ["vocab.json"]


@pytest.mark.parametrize(("files", "name"), [(f.bert(), "vocab.txt"), (f.gpt2(), "merges.txt")])
def test_check_mends_lines_that_end_in_carriage_returns(files, name, make):
    saved = files | {name: files[name].replace("\n", "\r")}
    assert check(make(saved), select=["file-unreadable"])[0].findings == []  # only Python reads a spare copy
    folder = make(f.without(saved, f.TOKENIZER))
    assert [one.file for one in check(folder)[0].findings if "carriage returns" in one.cause] == [name]
    check(folder, fix=True)
    assert (folder / name).read_bytes() == files[name].encode()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_show_lists_the_same_ids_for_tekken_in_any_encoding(encoding, make):
    vocab = [{"token_bytes": base64.b64encode(piece).decode()} for piece in PIECES]
    files = {"tekken.json": {"config": {"pattern": "."}, "vocab": vocab}}
    clean, saved = show(make(files)), show(make(encoded(files, "tekken.json", encoding)))
    assert saved.tokens.ids == clean.tokens.ids and saved.tokens.ids["[INST]"] == 3
    assert "byte-order mark" in saved.notes[0]
