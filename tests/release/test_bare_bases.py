"""Releases on what a trainer has just written, which must split text as the trainer's own library does."""

import base64
import io
from pathlib import Path

import pytest
import sentencepiece
import tiktoken
import tokenizers

from migrator import TokmigError, generate, show
from migrator.formats.ranks import TIKTOKEN_PATTERN
from tests import folders as f
from tests.oracle.loaders import NAMES
from tests.oracle.specimens import SENTENCES

TEXTS = ["hello world, it is a b.", "the  lazy dog \n jumps ", "\uff21\uff22 é 你好 123456", "a<u>b <u> c"]


def assert_loads_everywhere(result, encode, size, real):
    out = Path(result.path)
    assert [finding for finding in result.findings if finding.severity == "error"] == []
    bare = tokenizers.Tokenizer.from_file(str(out / f.TOKENIZER))
    wanted = {text: encode(text) for text in TEXTS}
    assert {text: bare.encode(text).ids for text in TEXTS} == wanted
    for name in NAMES:
        seen = real[name].observe(out, TEXTS, vocabulary=False)
        assert (seen["encoding"], seen["length"], seen["roles"]["eos"]) == (wanted, size + 2, "<|im_end|>"), name
    assert "token_type_ids" not in f.load(out / f.CONFIG)["model_input_names"]


@pytest.mark.parametrize(("name", "is_named"), [(f.TOKENIZER, False), (f.TOKENIZER, True), ("mine.json", True)])
def test_a_tokenizer_json(name, is_named, make, real):
    trained = tokenizers.Tokenizer(tokenizers.models.BPE(unk_token="[UNK]"))
    trained.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    trained.train_from_iterator(SENTENCES, tokenizers.trainers.BpeTrainer(special_tokens=["[UNK]"]))
    folder = make({name: trained.to_str()})
    result = generate("chatml", base=folder / name if is_named else folder)
    assert_loads_everywhere(result, lambda text: trained.encode(text).ids, trained.get_vocab_size(), real)
    assert show(result.path).tokens.roles == {"unk": "[UNK]", "eos": "<|im_end|>"}


@pytest.mark.parametrize(
    ("name", "is_named", "options"),
    [
        ("tokenizer.model", False, {"model_type": "bpe", "byte_fallback": True, "vocab_size": 320}),
        ("m.model", False, {"model_type": "unigram", "user_defined_symbols": ["<u>"], "pad_id": 3}),
        (
            "m.model",
            True,
            {
                "model_type": "bpe",
                "normalization_rule_name": "identity",
                "user_defined_symbols": ["▁▁"],
                "remove_extra_whitespaces": False,
            },
        ),
        ("spiece.model", True, {"model_type": "char", "bos_id": -1, "add_dummy_prefix": False}),
    ],
)
def test_a_sentencepiece_model(name, is_named, options, make, real):
    model = io.BytesIO()
    options = {"vocab_size": 60, "hard_vocab_limit": False, "minloglevel": 3} | options
    sentencepiece.SentencePieceTrainer.train(sentence_iterator=iter(SENTENCES), model_writer=model, **options)
    trained = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    folder = make({name: model.getvalue(), "m.vocab": "<unk>\t0\n"})
    result = generate("chatml", base=folder / name if is_named else folder)
    assert_loads_everywhere(result, trained.encode, len(trained), real)
    tokens = show(result.path).tokens
    wanted = {"unk": trained.unk_id(), "bos": trained.bos_id(), "pad": trained.pad_id()}
    assert {role: tokens.ids.get(tokens.roles.get(role), -1) for role in wanted} == wanted


def rank_lines(ranks):
    return "".join(f"{base64.b64encode(token).decode()} {rank}\n" for token, rank in ranks.items())


WORDS = [*(bytes([byte]) for byte in range(256)), b"he", b"ll", b"hell", b"hello", b" a", b"12", b"34", b"\xe4\xbd"]
RANKS = {token: rank for rank, token in enumerate(WORDS)}


@pytest.mark.parametrize(
    ("name", "pattern"), [("tokenizer.model", None), ("mine.tiktoken", r"\s?\p{L}+|\p{N}+|[^\p{L}\p{N}]")]
)
def test_tiktoken_ranks(name, pattern, make, preset, real):
    trained = tiktoken.Encoding("test", pat_str=pattern or TIKTOKEN_PATTERN, mergeable_ranks=RANKS, special_tokens={})
    path = preset("extends: chatml\n" + (f"split_pattern: '{pattern}'" if pattern else ""))
    result = generate(path, base=make({name: rank_lines(RANKS)}))
    assert_loads_everywhere(result, trained.encode, len(RANKS), real)
    assert name not in f.snapshot(Path(result.path))


def test_a_gap_in_the_ranks_is_a_free_slot(make, preset, real):
    base = make({"a.tiktoken": rank_lines(f.without(RANKS, b"12"))})
    out = generate(preset("roles: {eos: {token: '<e>', id: free}, pad: '<p>'}"), base=base).path
    assert real.encode("4.57", out, "<e>34<p>") == [RANKS[b"12"], RANKS[b"34"], len(RANKS)]


def test_of_several_trained_files_one_must_be_named(make):
    base = make({"a.tiktoken": rank_lines(RANKS), "b.tiktoken": rank_lines(f.without(RANKS, WORDS[-1]))})
    with pytest.raises(TokmigError, match="several vocabularies"):
        generate("chatml", base=base)
    assert show(generate("chatml", base=base / "b.tiktoken").path).tokens.length == len(RANKS) + 1


def test_the_preset_may_name_the_class_of_a_lone_vocabulary(make, preset, real):
    base = make({"vocab.txt": f.word_piece()["vocab.txt"]})
    with pytest.raises(TokmigError, match="give `tokenizer_class`"):
        generate(preset("tokens: ['<a>']"), base=base)
    out = generate(preset("tokens: ['<a>']\nconfig: {tokenizer_class: BertTokenizer}"), base=base).path
    assert {tuple(real.encode(name, out, "hello<a>")) for name in NAMES} == {(4, 61, 62, 5)}
