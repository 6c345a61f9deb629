"""Any text is a valid template or list of tokens, so what a failed download leaves must be told apart."""

import pytest

from migrator import TokmigError, check, generate, migrate, show
from tests import folders as f

POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 12\n"
PAGE = "<!DOCTYPE html>\n<html><body>Not found</body></html>\n"
STAND_INS = [(POINTER, "Git LFS pointer"), (PAGE, "HTML page"), ("<html>\n<p>404</p>\n</html>\n", "HTML page")]
EMPTY = ("", "is empty")


@pytest.mark.parametrize(("text", "cause"), [*STAND_INS, EMPTY])
def test_a_template_that_a_preset_names(text, cause, make, preset):
    preset(text, "t.jinja")
    with pytest.raises(TokmigError, match=f"t.jinja.*{cause}"):
        generate(preset("chat_template: t.jinja"), base=make(f.generic()))


@pytest.mark.parametrize("name", ["chat_template.jinja", "additional_chat_templates/tool.jinja"])
@pytest.mark.parametrize(("text", "cause"), STAND_INS)
def test_a_template_in_a_folder(name, text, cause, make):
    (result,) = check(make(f.generic() | {name: text}))
    assert result.failed and name in result.message and cause in result.message


def test_an_output_template_may_be_html_but_no_pointer(preset, tmp_path):
    generate("chatml", templates=[preset(PAGE, "a.html.j2")], out="out")
    assert (tmp_path / "out/a.html").read_text() == PAGE
    with pytest.raises(TokmigError, match="Git LFS pointer"):
        generate("chatml", templates=[preset(POINTER, "b.j2")])


@pytest.mark.parametrize(("files", "name"), [(f.bert(), "vocab.txt"), (f.gpt2(), "merges.txt")])
@pytest.mark.parametrize(("text", "cause"), [(PAGE, "HTML page"), EMPTY])
def test_a_file_of_lines(files, name, text, cause, make):
    folder = make(f.without(files, f.TOKENIZER) | {name: text})
    before = f.snapshot(folder)
    assert [one.file for one in check(folder)[0].findings if cause in one.cause] == [name]
    assert cause in migrate(folder, portable=True)[0].message
    assert f.snapshot(folder) == before


@pytest.mark.parametrize("text", [PAGE, ""])
def test_spare_merges_stop_neither_a_migration_nor_a_release(text, make):
    folder = make(f.gpt2() | {"merges.txt": text})
    assert [one.severity for one in check(folder)[0].findings if one.rule == "vocabulary-missing"] == ["warning"]
    assert generate("chatml", base=folder).status == "generated"
    assert migrate(folder, prefer=4)[0].status == "migrated"


def test_a_vocabulary_may_start_with_an_html_tag(make):
    files = f.without(f.bert(), f.TOKENIZER)
    assert show(make(files | {"vocab.txt": "<html>\n</html>\n" + files["vocab.txt"]})).tokens.ids["[PAD]"] == 2


def test_a_broken_map_is_not_blamed_on_the_merges(make):
    (result,) = check(make(f.without(f.gpt2(), f.TOKENIZER) | {f.MAP: "{,}"}))
    assert [one.file for one in result.findings if one.severity == "error"] == [f.MAP]


def test_empty_merges_are_missed_beside_tokenizer_json_alone(make):
    (result,) = check(make(f.generic() | {"merges.txt": ""}))
    assert [one.file for one in result.findings if "is empty" in one.cause] == ["merges.txt"]


@pytest.mark.parametrize("with_json", [False, True])
def test_empty_merges_are_right_where_no_token_is_made_of_two_others(with_json, make, real):
    files = f.gpt2()
    vocab = {text: i for i, text in enumerate([*list(files["vocab.json"])[:256], "<|endoftext|>"])}
    model = {"type": "BPE", "vocab": vocab, "merges": []}
    whole = f.tokenizer_json(model, ["<|endoftext|>"], pre_tokenizer=f.BYTE_LEVEL, decoder=f.BYTE_LEVEL)
    files |= {"vocab.json": vocab, "merges.txt": "", f.TOKENIZER: whole}
    folder = make(files if with_json else f.without(files, f.TOKENIZER))
    assert [one.rule for one in check(folder)[0].findings if one.severity != "advice"] == []
    assert generate("chatml", base=folder).status == "generated"
    assert migrate(folder, portable=True)[0].portable
    for name in ("4.57", "4.57-slow", "5.27"):
        assert real[name].observe(folder, ["he a"])["encoding"] == {"he a": [vocab[letter] for letter in "heĠa"]}
