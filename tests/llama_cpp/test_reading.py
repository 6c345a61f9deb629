"""A GGUF file as PATH, and the reading of it against real llama.cpp."""

import pytest
from sentencepiece import SentencePieceProcessor

from migrator import TokmigError, check, extract, generate, migrate, rename, show
from migrator.locations.locate import locate_one
from migrator.readers.llama_cpp import defaults
from migrator.readers.llama_cpp.reader import read_gguf
from tests import folders as f
from tests import gguf_files as g
from tests.oracle import llama_cpp


def ordinary(*texts):
    return dict.fromkeys(texts, g.NORMAL)


_SWITCHES = ("<|endoftext|>", "<|return|>", "<|flush|>", "<|tool_response>", *defaults.RECENT_STOP_NAMES)
FILES = {
    "known names": g.byte_level(added=ordinary(*(text for text in defaults.STOP_NAMES if text not in _SWITCHES))),
    "harmony": g.byte_level(added=ordinary("<|end|>", "<|return|>", "<|call|>", "<|channel|>")),
    "gemma 4": g.byte_level(added=ordinary("</s>", "<|tool_response>")),
    "infill by name": g.byte_level(added=ordinary("<PRE>", "[PAD]", "<reponame>", "<|file_sep|>")),
    "infill by key": g.byte_level({"fim_rep_token_id": 261}, ordinary("<reponame>", "<|x|>")),
    "eot and eom": g.llama({"eot_token_id": 310, "eom_token_id": 311, "eos_token_ids": [312]}),
    "no roles": g.byte_level({"bos_token_id": None, "eos_token_id": None, "add_bos_token": True}),
    "out of range": g.llama({"eos_token_id": 999, "bos_token_id": 999, "add_eos_token": True}),
    "no bos": g.llama({"add_bos_token": False}),
    "llama 3": g.byte_level({"pre": "llama-bpe"}),
}


@pytest.mark.parametrize("name", FILES)
def test_llama_cpp_has_the_predicted_stops_added_tokens_and_automatic_ids(name, make):
    path = make({"model.gguf": FILES[name]}) / "model.gguf"
    reading = read_gguf(locate_one(path).open_any())
    assert sorted(reading.stop_ids) == llama_cpp.stop_ids(path)
    before, after = reading.automatic_ids
    text = "".join(token.content for token in reading.table.values())
    # llama-tokenize never adds eos unless it adds bos.
    assert llama_cpp.tokenize(path, text) == [*before, *reading.table, *(after if before else ())]


def test_show_gives_roles_types_and_stops(make):
    overview = show(make({"m.gguf": g.llama({"eot_token_id": 310})}) / "m.gguf")
    tokens = overview.tokens
    assert tokens.ids == {"<unk>": 0, "<s>": 1, "</s>": 2, "<|turn|>": 310, "<|slot|>": 311, "<note>": 312}
    assert overview.role_origins == {"bos": "m.gguf", "eos": "m.gguf", "eot": "m.gguf", "unk": "llama.cpp default"}
    assert tokens.stop == ("<|turn|>",) and not tokens.tokens["<note>"].special
    assert "3 unused ids can take new tokens" in overview.notes


def test_the_extracted_preset_gives_the_same_file_back(make):
    path = make({"m.gguf": g.llama({"unknown_token_id": 0, "tokenizer.chat_template.rag": "{{ documents }}"})})
    extract(path / "m.gguf", out="p.yaml")
    generate("p.yaml", onto=path / "m.gguf", out="out")
    assert f.snapshot(path.parent / "out") == f.snapshot(path)


def test_a_gguf_file_is_a_source_for_other_targets(make):
    path = make({"m.gguf": g.byte_level({"eot_token_id": 260}, {"<|over|>": g.CONTROL, "<reponame>": g.CONTROL})})
    generate(path / "m.gguf", targets=["ollama"], out=path)
    stops = (path / "Modelfile").read_text().splitlines()[1:]
    assert stops == ['PARAMETER stop "<|endoftext|>"', 'PARAMETER stop "<|over|>"']


def test_check_finds_the_files_in_a_tree_and_migrate_passes_over_them(make):
    projector = g.build({"general.type": "mmproj"})
    files = {"a.gguf": g.llama(), "._a.gguf": b"\0\5", "q/B.GGUF": g.llama(rows=312), "q/mmproj.gguf": projector}
    tree = make(g.folder() | files)
    statuses = {result.path.removeprefix(str(tree)): result.status for result in check(tree, fix=True)[1:]}
    assert statuses == {"/a.gguf": "clean", "/q/B.GGUF": "errors", "/q/mmproj.gguf": "clean"}
    assert [(result.path, result.failed) for result in migrate(tree)] == [(str(tree), False)]
    assert files.items() <= f.snapshot(tree).items()


def test_migrate_and_rename_say_what_to_run_instead(make):
    path = make({"m.gguf": g.llama()}) / "m.gguf"
    assert "--onto" in migrate(path)[0].message
    with pytest.raises(TokmigError, match="--onto"):
        rename(path, "<|slot|>", "<|x|>")


def test_a_file_without_the_extension_is_known_by_its_content(make):
    path = make({"sha256-0a": g.llama(rows=312)}) / "sha256-0a"
    assert [finding.rule for finding in check(path)[0].findings] == ["gguf-rows-mismatch"]


def test_a_file_with_no_tokenizer_says_so(make):
    with pytest.raises(TokmigError, match=r"holds no tokenizer.*adapter"):
        show(make({"m.gguf": g.build({"general.type": "adapter"})}) / "m.gguf")


def test_making_a_piece_control_says_that_sentencepiece_will_split_it(make):
    folder = make(f.llama({f.DECODER: f.decoder(3, "<m>")}, user_defined_symbols=("<m>",)))
    (result,) = check(folder, fix=True, select=["gguf-token-type"])
    assert "<m>" not in SentencePieceProcessor(str(folder / "tokenizer.model")).encode("<m>", out_type=str)
    assert any("SentencePiece on its own" in note and "`<m>`" in note for note in result.notes)
