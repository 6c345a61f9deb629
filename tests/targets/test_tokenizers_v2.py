"""Format 2.0 in tokenizers 1.0 must give what format 1.0 gives in the `tokenizers` that tokmig runs on."""

import json
from pathlib import Path

import pytest
import tokenizers

from migrator import TokmigError, generate
from migrator.formats.v2.downgrade import downgraded
from migrator.formats.v2.stages import Inexpressible
from migrator.formats.v2.upgrade import upgraded
from tests import folders as f
from tests.oracle.consumers import last_json, tokenizers_1

TEXTS = ["hello world, it is a b.", " a  b\tc\n", "Héllo 12345 \uff21\uff22 你好!", "a<new>b <new> c", "x_y-z axb", ""]
_OBSERVE = """
import json, sys, tokenizers
found = []
for path in sys.argv[2:]:
    spec = tokenizers.Tokenizer.from_file(path)
    tokenizer, seen = spec.compile(), []
    for text in json.loads(sys.argv[1]):
        ids = list(tokenizer.encode(text).ids)
        seen.append([ids, tokenizer.decode(ids)])
    found.append({"seen": seen, "saved": json.loads(spec.to_str())})
print(json.dumps(found))
"""


def step(kind, **options):
    return {"type": kind, **options}


def splits(*steps):
    return step("Sequence", pretokenizers=list(steps))


def split(pattern, behavior="Isolated"):
    return step("Split", pattern=pattern, behavior=behavior, invert=False)


def in_bytes(**stages):
    return f.byte_bpe(added=["<new>"], **stages)[f.TOKENIZER]


def in_pieces(**stages):
    return f.piece_bpe(f.piece_model(byte_fallback=True), ["<new>"], **stages)


def in_unigram(**stages):
    return f.unigram(["<unk>", "▁", "▁a", "he", *f.LETTERS], ["<new>"], **stages)


def in_words(**stages):
    return f.word_piece(added=["<new>"])[f.TOKENIZER] | stages


def untyped(document):
    return document | {"model": f.without(document["model"], "type")}


DIGITS, NO_WORDS = step("Digits", individual_digits=True), f.BYTE_LEVEL | {"use_regex": False}
TEMPLATE = f.template_processor(["<new>"], ["a", "<new>"], {"<new>": 260, "a": 64})
WORD_LEVEL = step("WordLevel", unk_token="?", vocab={"?": 0, "hello": 1, "a": 2})
SUFFIXED = step("BPE", unk_token="?", end_of_word_suffix="</w>", merges=[], vocab={"?": 0, "a": 1, "a</w>": 2})
AS_LLAMA = [
    step("Replace", pattern={"String": "▁"}, content=" "),
    step("ByteFallback"),
    step("Fuse"),
    step("Strip", content=" ", start=1, stop=0),
]
NORMALIZERS = [
    *map(step, ["NFC", "NFD", "NFKC", "NFKD", "Nmt", "Lowercase", "StripAccents"]),
    step("Strip", strip_left=True, strip_right=False),
    step("Prepend", prepend="b"),
    step("Replace", pattern={"Regex": " {2,}"}, content="c"),
    step("Sequence", normalizers=[step("NFD"), step("Sequence", normalizers=[step("StripAccents")])]),
]
SPLITS = [
    *map(step, ["Whitespace", "WhitespaceSplit", "UnicodeScripts"]),
    DIGITS,
    step("Punctuation", behavior="Isolated"),
    step("CharDelimiterSplit", delimiter="x"),
    step("FixedLength", length=3),
    split({"String": " "}, "Removed"),
    split({"Regex": r"\s+"}, "MergedWithPrevious"),
]
DOCUMENTS = [
    in_bytes(),
    untyped(in_bytes()),
    in_bytes(pre_tokenizer=f.BYTE_LEVEL | {"add_prefix_space": True}),
    in_bytes(pre_tokenizer=splits(DIGITS, f.BYTE_LEVEL)),
    in_bytes(pre_tokenizer=splits(split({"Regex": r"\p{L}+| "}), NO_WORDS)),
    in_bytes(pre_tokenizer=splits(f.BYTE_LEVEL, DIGITS | {"individual_digits": False}, split({"Regex": "[0-9]{3}"}))),
    in_bytes(post_processor=f.BYTE_LEVEL),
    in_bytes(post_processor=step("Sequence", processors=[f.BYTE_LEVEL, TEMPLATE])),
    in_bytes(
        post_processor=step(
            "RobertaProcessing", cls=["a", 64], sep=["b", 65], trim_offsets=True, add_prefix_space=False
        )
    ),
    in_pieces(),
    in_pieces(decoder=step("Sequence", decoders=AS_LLAMA)),
    in_unigram(),
    untyped(in_unigram()),
    in_unigram(pre_tokenizer=f.METASPACE | {"prepend_scheme": "never"}),
    in_unigram(pre_tokenizer=step("Metaspace", replacement="▁", add_prefix_space=True)),
    in_unigram(pre_tokenizer=splits(step("WhitespaceSplit"), f.METASPACE)),
    in_unigram(pre_tokenizer=splits(f.METASPACE, DIGITS)),
    in_words(),
    untyped(in_words()),
    in_words(post_processor=step("BertProcessing", cls=["[CLS]", 4], sep=["[SEP]", 5])),
    in_words(decoder=step("CTC", pad_token="[PAD]", word_delimiter_token=",", cleanup=True)),
    f.tokenizer_json(WORD_LEVEL, ["<new>"], pre_tokenizer=step("Whitespace")),
    f.tokenizer_json(SUFFIXED, pre_tokenizer=step("Whitespace"), decoder=step("BPEDecoder", suffix="</w>")),
    *(in_bytes(normalizer=normalizer) for normalizer in NORMALIZERS),
    *(in_words(pre_tokenizer=pre_tokenizer) for pre_tokenizer in SPLITS),
]


def in_version_1(*paths):
    return last_json(tokenizers_1(), "-c", _OBSERVE, json.dumps(TEXTS), *paths)


def in_version_0(document):
    tokenizer = tokenizers.Tokenizer.from_str(json.dumps(document))
    return [[ids, tokenizer.decode(ids)] for ids in (tokenizer.encode(text).ids for text in TEXTS)]


def pair_template(saved):
    return [{"type_id": 0} | piece for piece in joined(saved["post_processor"])]


def joined(processor):
    """Neighbouring tokens may share one piece."""
    for piece in processor["pair"] if processor else ():
        yield from [piece | {"ids": [i]} for i in piece["ids"]] if "ids" in piece else [piece]


def test_every_model_and_kind_of_stage(make):
    new = make({f"{index}.json": upgraded(document, {"eos": "a"}) for index, document in enumerate(DOCUMENTS)})
    old = make({f"{index}.json": document for index, document in enumerate(DOCUMENTS)})
    ours = in_version_1(*(new / f"{index}.json" for index in range(len(DOCUMENTS))))
    for index, document in enumerate(DOCUMENTS):
        assert ours[index]["seen"] == in_version_0(document), index
        assert in_version_0(downgraded(ours[index]["saved"])) == in_version_0(document), index
        assert ours[index]["saved"]["role_to_token"] == {"eos_token": "a"}
    framed = [index for index, document in enumerate(DOCUMENTS) if document["post_processor"]]
    for index, theirs in zip(framed, in_version_1(*(old / f"{index}.json" for index in framed)), strict=True):
        assert pair_template(ours[index]["saved"]) == pair_template(theirs["saved"]), index


@pytest.mark.parametrize(
    "document",
    [
        in_bytes(pre_tokenizer=splits(DIGITS, f.BYTE_LEVEL | {"add_prefix_space": True})),
        in_bytes(pre_tokenizer=splits(f.BYTE_LEVEL, step("Whitespace"))),
        in_bytes(post_processor=step("Sequence", processors=[TEMPLATE, TEMPLATE])),
        in_unigram(pre_tokenizer=f.BYTE_LEVEL),
        in_unigram(pre_tokenizer=splits(DIGITS, f.METASPACE)),
        in_unigram(pre_tokenizer=splits(step("WhitespaceSplit"), f.METASPACE | {"split": False})),
    ],
)
def test_what_the_format_cannot_say_is_refused(document):
    with pytest.raises(Inexpressible):
        upgraded(document, {})


@pytest.mark.parametrize("files", [f.gpt2(), f.bert(), f.llama()], ids=["bytes", "words", "sentencepiece only"])
def test_the_target_holds_the_releases_tokens_and_roles(files, make, preset, real):
    path, base = preset("roles: {pad: '<new>', image: '<image>'}"), make(files)
    release = generate(path, base=base, out="release").path
    (found,) = in_version_1(Path(generate(path, base=base, targets=["tokenizers-v2"]).path, f.TOKENIZER))
    assert [ids for ids, _ in found["seen"]] == [real.encode("4.57", release, text) for text in TEXTS]
    assert {"pad_token": "<new>", "image_token": "<image>"}.items() <= found["saved"]["role_to_token"].items()


def test_a_file_in_format_2_is_a_base_for_a_release_that_transformers_loads(make, preset, real):
    document = in_bytes(post_processor=TEMPLATE)
    base = make({f.TOKENIZER: upgraded(document, {"bos": "<new>", "image": "<new>"})})
    out = generate(preset("tokens: ['<more>']"), base=base).path
    for name in ("4.57", "5.27"):
        seen = real[name].observe(out, TEXTS, vocabulary=False)
        assert [seen["encoding"][text] for text in TEXTS] == [ids for ids, _ in in_version_0(document)]
        assert seen["roles"] == {"bos": "<new>", "image": "<new>"}


def test_the_target_needs_a_base():
    with pytest.raises(TokmigError, match="Give a `base`"):
        generate("llama3", targets=["tokenizers-v2"])
