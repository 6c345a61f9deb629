"""A small, working model folder for each kind of tokenizer."""

import base64

from tests import folders as f

TEMPLATE = "{% for m in messages %}<a>{{ m.content }}{{ eos_token }}{% endfor %}"
PADDING = {"strategy": "BatchLongest", "direction": "Left", "pad_to_multiple_of": None, "pad_type_id": 0}
TRUNCATION = {"direction": "Left", "max_length": 500, "strategy": "LongestFirst", "stride": 0}
OWN_CODE = """import json, os
from transformers import PreTrainedTokenizer
class Own(PreTrainedTokenizer):
    vocab_files_names = {"vocab_file": "letters.json"}
    def __init__(self, vocab_file, **options):
        self.letters = json.load(open(vocab_file))["letters"]
        super().__init__(**options)
    vocab_size = property(lambda self: len(self.letters))
    def get_vocab(self): return {letter: i for i, letter in enumerate(self.letters)}
    def _tokenize(self, text): return list(text)
    def _convert_token_to_id(self, token): return self.get_vocab().get(token, 0)
    def _convert_id_to_token(self, index): return self.letters[index]
"""


def _model(model_type, eos, generation=None):
    files = {"config.json": {"model_type": model_type, "eos_token_id": eos}}
    return files | ({"generation_config.json": {"eos_token_id": generation}} if generation else {})


def _bpe():
    config = {"eos_token": "<a>", f.LIST: ["<b>"], f.DECODER: f.decoder(260, "<a>", "<b>")}
    stages = {
        "post_processor": f.template_processor(["<b>"], [], {"<b>": 261}),
        "normalizer": {"type": "Replace", "pattern": {"String": "q"}, "content": "k"},
        "padding": PADDING | {"pad_id": 261, "pad_token": "<b>"},
        "truncation": TRUNCATION,
    }
    more = {"chat_template.jinja": TEMPLATE, "additional_chat_templates/rag.jinja": "<b>" + TEMPLATE}
    return f.generic(config, ["<a>", "<b>"], more | _model("llama", 260, [260, 261]), **stages)


def _word_level():
    vocab = {word: i for i, word in enumerate(["<unk>", "hello", "world", "a", "b", "it", "is", ","])}
    model = {"type": "WordLevel", "unk_token": "<unk>", "vocab": vocab}
    file = f.tokenizer_json(model, ["<unk>", "<a>"], pre_tokenizer={"type": "Whitespace"})
    return f.generic({"eos_token": "<a>", "chat_template": TEMPLATE}, files={f.TOKENIZER: file})


def _unigram():
    pieces = ["<pad>", "</s>", "<unk>", "▁", "▁a", "he", "el", "ll", "lo", "a", *f.LETTERS[:20]]
    file = f.unigram(pieces, pieces[:3], post_processor=f.template_processor([], ["</s>"], {"</s>": 1}))
    return {f.TOKENIZER: file, f.CONFIG: {"tokenizer_class": "T5Tokenizer", "extra_ids": 0}} | _model("t5", 1)


def _piece_bpe():
    letters = ["<unk>", "▁", *f.LETTERS[:12], "he", "▁a", "ll"]
    model = {"type": "BPE", "unk_token": "<unk>", "fuse_unk": True, "byte_fallback": False, "ignore_merges": False}
    model |= {"vocab": {text: i for i, text in enumerate(letters)}, "merges": [["h", "e"], ["▁", "a"], ["l", "l"]]}
    file = f.tokenizer_json(model, ["<unk>"], pre_tokenizer=f.METASPACE, decoder=f.METASPACE)
    return f.generic({"unk_token": "<unk>"}, files={f.TOKENIZER: file})


def _ranks():
    pieces = [bytes([byte]) for byte in range(256)] + [b"he", b"ll", b" a", b"hell"]
    ranks = "".join(f"{base64.b64encode(piece).decode()} {rank}\n" for rank, piece in enumerate(pieces))
    return {"tokenizer.model": ranks, f.CONFIG: {"tokenizer_class": f.GENERIC, "eos_token": "<a>"}}


def _phobert():
    words = ["he@@", "l@@", "lo", "o", "a", "b", "h@@", "e@@", "it", "i@@", "t"]
    return {
        "vocab.txt": "".join(f"{word} 1\n" for word in words),
        "bpe.codes": "h e 9\nl o</w> 8\ni t</w> 7\n",
        f.CONFIG: {"tokenizer_class": "PhobertTokenizer"},
    }


def _marian():
    model = f.piece_model("unigram")
    vocab = {piece: i for i, piece in enumerate([*f.pieces_of(model), "<pad>"])}
    config = {"tokenizer_class": "MarianTokenizer"}
    return {"source.spm": model, "target.spm": model, "vocab.json": vocab, f.CONFIG: config} | _model("marian", 2)


def _wav2vec2():
    vocab = {text: i for i, text in enumerate(["<pad>", "<s>", "</s>", "<unk>", "|", *f.LETTERS[:12]])}
    return {"vocab.json": vocab, f.CONFIG: {"tokenizer_class": "Wav2Vec2CTCTokenizer", "do_lower_case": False}}


def _own_code():
    config = {"tokenizer_class": "Own", "auto_map": {"AutoTokenizer": ["own.Own", None]}, "eos_token": "<a>"}
    return {"own.py": OWN_CODE, "letters.json": {"letters": list("?abehlo ")}, f.CONFIG: config}


def specimens():
    legacy = {
        f.MAP: {"pad_token": f.map_object("<b>", lstrip=True), f.LIST: ["<a>"]},
        f.ADDED: {"<a>": 260, "<b>": 261},
    }
    xlmr = {"sentencepiece.bpe.model": f.piece_model("unigram"), f.CONFIG: {"tokenizer_class": "XLMRobertaTokenizer"}}
    return {
        "byte-level BPE": _bpe(),
        "BPE with an unknown token": _piece_bpe(),
        "BPE under its own class": f.gpt2({"add_prefix_space": False}, files=_model("gpt2", 259)),
        "WordPiece": f.bert({"do_lower_case": True}),
        "Unigram": _unigram(),
        "WordLevel": _word_level(),
        "SentencePiece BPE": f.llama({"legacy": True}, _model("llama", 2, [2, 0])),
        "SentencePiece Unigram": xlmr,
        "vocab.json and merges.txt": f.without(f.gpt2(files=legacy), f.TOKENIZER),
        "vocab.txt": f.without(f.bert({"do_lower_case": True}), f.TOKENIZER),
        "tiktoken": _ranks(),
        "PhoBERT": _phobert(),
        "Marian": _marian(),
        "Wav2Vec2": _wav2vec2(),
        "own code": _own_code(),
    }
