"""Tiny tokenizer folders, as {file name: contents}. Contents are bytes, text, or data to be written as JSON."""

import json
from pathlib import Path

from sentencepiece.sentencepiece_model_pb2 import ModelProto

from tests.oracle.specimens import LETTERS, piece_model

CONFIG, MAP, ADDED, TOKENIZER = (
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "tokenizer.json",
)
LIST, EXTRA, DECODER = "additional_special_tokens", "extra_special_tokens", "added_tokens_decoder"
GENERIC = "PreTrainedTokenizerFast"

BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": True}
METASPACE = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": True}


def write(path, files):
    path = Path(path)
    for name, contents in files.items():
        if not isinstance(contents, bytes | str):
            contents = json.dumps(contents, indent=2, ensure_ascii=False) + "\n"
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(
            contents if isinstance(contents, bytes) else contents.encode(errors="backslashreplace")
        )
    return path


def snapshot(path):
    return {str(file.relative_to(path)): file.read_bytes() for file in sorted(path.rglob("*")) if file.is_file()}


def load(path):
    return json.loads(Path(path).read_bytes())


def entry(content, **flags):
    plain = {"lstrip": False, "normalized": False, "rstrip": False, "single_word": False, "special": True}
    return {"content": content, **plain, **flags}


def map_object(content, **flags):
    return {key: value for key, value in entry(content, **flags).items() if key != "special"}


def typed(content, **flags):
    return {"__type": "AddedToken", **map_object(content, **flags)}


def decoder(first_id, *tokens):
    return {str(i): entry(token) if isinstance(token, str) else token for i, token in enumerate(tokens, first_id)}


def ids_in(config):
    return {token["content"]: int(token_id) for token_id, token in config[DECODER].items()}


def template_processor(before, after, ids):
    def piece(text):
        return {"SpecialToken": {"id": text, "type_id": 0}}

    def sequence(name):
        return [*map(piece, before), {"Sequence": {"id": name, "type_id": 0}}, *map(piece, after)]

    special = {text: {"id": text, "ids": [ids[text]], "tokens": [text]} for text in (*before, *after)}
    single = sequence("A")
    return {"type": "TemplateProcessing", "single": single, "pair": single + sequence("B"), "special_tokens": special}


def tokenizer_json(model, added=(), **stages):
    """`added` are texts or entries. Each gets the id that the `tokenizers` library would give it."""
    vocab = model["vocab"]
    ids = dict(vocab) if isinstance(vocab, dict) else {piece: index for index, (piece, _) in enumerate(vocab)}
    entries = [entry(token) if isinstance(token, str) else token for token in added]
    entries = [{"id": ids.setdefault(token["content"], len(ids)), **token} for token in entries]
    blank = dict.fromkeys(["normalizer", "pre_tokenizer", "post_processor", "decoder"])
    head = {"version": "1.0", "truncation": None, "padding": None, "added_tokens": entries}
    return head | blank | stages | {"model": model}


def byte_bpe(special=("<|endoftext|>",), added=(), **stages):
    """256 bytes, three merged tokens, then `special`: 260 entries by default."""
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    texts = [*map(chr, printable), *map(chr, range(256, 324)), "Ġa", "Ġb", "he", *special]
    vocab, merges = {text: index for index, text in enumerate(texts)}, ["Ġ a", "Ġ b", "h e"]
    model = {"type": "BPE", "vocab": vocab, "merges": merges}
    stages = {"pre_tokenizer": BYTE_LEVEL, "decoder": BYTE_LEVEL} | stages
    return {
        "vocab.json": vocab,
        "merges.txt": "#version: 0.2\n" + "".join(f"{merge}\n" for merge in merges),
        TOKENIZER: tokenizer_json(model, added, **stages),
    }


def word_piece(special=("[PAD]", "[unused0]", "[unused1]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"), added=()):
    texts = [*special, *LETTERS, *(f"##{letter}" for letter in LETTERS), ",", ".", "hello"]
    vocab = {text: index for index, text in enumerate(texts)}
    model = {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##"}
    normalizer = {"clean_text": True, "handle_chinese_chars": True, "strip_accents": None, "lowercase": True}
    return {
        "vocab.txt": "".join(f"{text}\n" for text in texts),
        TOKENIZER: tokenizer_json(
            model | {"max_input_chars_per_word": 100, "vocab": vocab},
            added,
            normalizer={"type": "BertNormalizer", **normalizer},
            pre_tokenizer={"type": "BertPreTokenizer"},
            post_processor=template_processor(["[CLS]"], ["[SEP]"], vocab),
            decoder={"type": "WordPiece", "prefix": "##", "cleanup": True},
        ),
    }


def pieces_of(model):
    return [piece.piece for piece in ModelProto.FromString(model).pieces]


def piece_bpe(model, added=(), **stages):
    vocab = {piece: index for index, piece in enumerate(pieces_of(model))}
    splits = ((piece[:cut], piece[cut:]) for piece in vocab for cut in range(1, len(piece)))
    merges = [f"{left} {right}" for left, right in splits if left in vocab and right in vocab]
    options = {"type": "BPE", "unk_token": "<unk>", "fuse_unk": True, "byte_fallback": True}
    stages = {"pre_tokenizer": METASPACE | {"prepend_scheme": "first", "split": False}, "decoder": METASPACE} | stages
    return tokenizer_json(options | {"vocab": vocab, "merges": merges}, added, **stages)


def unigram(pieces, added=(), **stages):
    model = {
        "type": "Unigram",
        "unk_id": pieces.index("<unk>"),
        "vocab": [[piece, 0.0 if piece == "<unk>" else -1.0] for piece in pieces],
    }
    return tokenizer_json(model, added, **({"pre_tokenizer": METASPACE, "decoder": METASPACE} | stages))


def generic(config=None, added=(), files=None, **stages):
    """A tokenizer.json of 260 entries under the generic class. Given nothing, it has one role to migrate."""
    if not (config or added or files or stages):
        config = {"unk_token": "<|endoftext|>"}
    vocabulary = {TOKENIZER: byte_bpe(added=added, **stages)[TOKENIZER]}
    return vocabulary | {CONFIG: {"tokenizer_class": GENERIC, **(config or {})}} | (files or {})


def gpt2(config=None, added=("<|endoftext|>",), files=None):
    return byte_bpe(added=added) | {CONFIG: {"tokenizer_class": "GPT2Tokenizer", **(config or {})}} | (files or {})


def bert(config=None, files=None):
    vocabulary = word_piece(added=["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"])
    return vocabulary | {CONFIG: {"tokenizer_class": "BertTokenizer", **(config or {})}} | (files or {})


def llama(config=None, files=None, **options):
    """SentencePiece only, 310 pieces."""
    roles = {"bos_token": "<s>", "eos_token": "</s>", "unk_token": "<unk>"}
    return {
        "tokenizer.model": piece_model(byte_fallback=True, **options),
        CONFIG: {"tokenizer_class": "LlamaTokenizer", "add_bos_token": True, **(config or {})},
        MAP: roles,
    } | (files or {})


def without(files, *names):
    return {name: contents for name, contents in files.items() if name not in names}
