"""Cases for the rules about what serving, training, embedding and classification need."""

from tests import folders as f
from tests.oracle.consumers import in_tokenizers, in_transformers, with_torch
from tests.rules.cases import Case, chat, gguf_raises, with_tokenizer_json

_WITH_A_MODEL = """
import json, shutil, sys, torch, transformers as t
torch.manual_seed(0)
tokenizer, config = t.AutoTokenizer.from_pretrained(sys.argv[1]), t.AutoConfig.from_pretrained(sys.argv[1])
def inputs(*texts, **options):
    return tokenizer(list(texts), return_tensors="pt", **options)
def reloaded(model):
    shutil.copy(sys.argv[1] + "/generation_config.json", "saved")
    return type(model).from_pretrained("saved")
try:
    model = getattr(t, config.architectures[0])(config).eval()
    print(json.dumps(bool(eval(sys.argv[2]))))
except (ValueError, IndexError, RuntimeError, AssertionError):
    print('"raises"')
"""
_WITH_A_TOKENIZER = """
import json, sys, transformers as t
tokenizer = t.AutoTokenizer.from_pretrained(sys.argv[1])
print(json.dumps(eval(sys.argv[2])))
"""
_SMALL = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
LONG = "a " * 50
CUT = {"direction": "Left", "max_length": 16, "strategy": "LongestFirst", "stride": 0}
PADDED = {"strategy": {"Fixed": 16}, "direction": "Left", "pad_id": 259, "pad_type_id": 0, "pad_token": "<|endoftext|>"}
INPUTS = {"model_input_names": ["input_ids", "attention_mask"]}
ENDS = {"eos_token": "<|e|>", "pad_token": "<|s|>", **INPUTS}
CASED = f.word_piece(special=("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *f.LETTERS.upper()))


def model(architecture, model_type, **settings):
    config = {"architectures": [architecture], "model_type": model_type, "vocab_size": 300, **_SMALL}
    return {"config.json": config | settings}


BART = model(
    "BartForConditionalGeneration",
    "bart",
    is_encoder_decoder=True,
    decoder_start_token_id=2,
    hidden_size=16,
    encoder_layers=1,
    decoder_layers=1,
)


def bert_model(**settings):
    return model("BertModel", "bert", **{"type_vocab_size": 2, "max_position_embeddings": 32} | settings)


def llama_model(architecture="LlamaForCausalLM", **settings):
    return model(architecture, "llama", **settings)


def roberta_model():
    return model("RobertaModel", "roberta", max_position_embeddings=34, pad_token_id=1)


def model_raises(code):
    return lambda _, folder: with_torch(_WITH_A_MODEL, folder, f"{code} is None") == "raises"


def holds(code, version="4.57"):
    return lambda _, folder: in_transformers(_WITH_A_TOKENIZER, folder, code, release=version)


def with_model_options(files, **options):
    stated = files[f.TOKENIZER]["model"] | options
    return with_tokenizer_json(files, model={key: value for key, value in stated.items() if value is not None})


def with_pairs(files):
    processor = files[f.TOKENIZER]["post_processor"]
    second = [{kind: piece | {"type_id": 1} for kind, piece in item.items()} for item in processor["pair"][3:]]
    return with_tokenizer_json(files, post_processor=processor | {"pair": processor["pair"][:3] + second})


CASES = [
    Case(
        "truncation-baked-in",
        f.generic(truncation=CUT, files=llama_model()),
        with_tokenizer_json(f.bert(files=bert_model()), truncation=CUT | {"max_length": 32}),
        "at 16 tokens",
        lambda _, folder: len(in_tokenizers("0.23", folder, LONG)["ids"]) == 16,
        fixed=True,
    ),
    Case(
        "truncation-baked-in",
        f.generic(padding=PADDED),
        f.generic(padding=PADDED | {"strategy": "BatchLongest"}),
        "up to 16 tokens",
        lambda _, folder: len(in_tokenizers("0.23", folder, "a")["ids"]) == 16,
        fixed=True,
    ),
    Case(
        "max-length-unset",
        f.bert(files=bert_model()),
        f.bert({"model_max_length": 16}, bert_model()),
        "Set it to 32",
        model_raises(f"model(**inputs({LONG!r}, truncation=True))"),
        fixed=True,
    ),
    Case(
        "max-length-unset",
        f.generic({"model_max_length": 34, **INPUTS}, files=roberta_model()),
        f.generic({"model_max_length": 32, **INPUTS}, files=roberta_model()),
        "Set it to 32",
        model_raises(f"model(**inputs({LONG!r}, truncation=True))"),
        fixed=True,
    ),
    Case(
        "max-length-unset",
        f.bert(files=bert_model() | {"sentence_bert_config.json": {"max_seq_length": 24}}),
        f.generic(files=model("T5Model", "t5", n_positions=512)),
        "Set it to 24",
        fixed=True,
    ),
    Case(
        "max-length-unset",
        f.generic(files=llama_model(max_position_embeddings=64, rope_scaling={"type": "linear", "factor": 4.0})),
        f.generic(files=llama_model()),
        "the model's real limit",
        severity="advice",
    ),
    Case(
        "model-type-untagged",
        with_model_options(f.generic(), type=None),
        f.generic(),
        "`BPE`",
        gguf_raises("BpeVocab"),
        True,
    ),
    Case(
        "input-names-mismatch",
        f.generic(files=llama_model()),
        f.bert(files=bert_model()),
        "4.44 and 4.57 return `token_type_ids`",
        model_raises("model.generate(**inputs('a'), max_new_tokens=1)"),
        fixed=True,
    ),
    Case(
        "input-names-mismatch",
        with_pairs(f.bert({"tokenizer_class": f.GENERIC}, bert_model())),
        with_pairs(f.bert({"tokenizer_class": f.GENERIC}, bert_model(type_vocab_size=1))),
        "5.0 and 5.27 return no",
        holds("'token_type_ids' not in tokenizer('a', 'b')", "5.27"),
        fixed=True,
    ),
    Case(
        "padding-side",
        f.bert({"padding_side": "left"}, bert_model()),
        f.generic({"padding_side": "left"}, files=llama_model()),
        "is left",
        lambda _, folder: with_torch(
            _WITH_A_MODEL,
            folder,
            "(model(**inputs('a', 'a b c', padding=True))[1][0] - model(**inputs('a'))[1][0]).abs().max() > 1e-4",
        ),
        fixed=True,
    ),
    Case(
        "padding-side",
        f.generic({"padding_side": "right"}, files=llama_model()),
        f.bert({"padding_side": "right"}, bert_model()),
        "is right",
        fixed=True,
        severity="advice",
    ),
    Case(
        "prompt-ends-with-eos",
        chat(ENDS, llama_model(), post_processor=f.template_processor([], ["<|e|>"], {"<|e|>": 261})),
        f.llama({"add_eos_token": True}, llama_model("LlamaModel")),
        "`<|e|>` after every text",
        lambda real, folder: real.encode("5.27", folder, "a")[-1] == 261,
        fixed=True,
    ),
    Case(
        "training-setting-saved",
        with_model_options(f.generic(), dropout=0.5),
        with_model_options(f.generic(), dropout=0.0),
        "`dropout`",
        holds("len({tuple(tokenizer.encode('he he he')) for _ in range(50)}) > 1"),
        fixed=True,
    ),
    Case(
        "training-setting-saved",
        chat({"split_special_tokens": True}),
        f.generic({"split_special_tokens": True}),
        "`split_special_tokens`",
        lambda real, folder: real.encode("4.57", folder, "<|e|>") != [261],
        fixed=True,
    ),
    Case(
        "role-unset",
        chat({"eos_token": "<|e|>"}, llama_model(pad_token_id=260)),
        chat(ENDS, llama_model(pad_token_id=260)),
        "it is `<|s|>` (260)",
        holds("tokenizer.pad_token_id is None"),
        fixed=True,
    ),
    Case(
        "role-unset",
        f.bert({"tokenizer_class": f.GENERIC, "pad_token": "[PAD]"}, bert_model()),
        f.bert(files=bert_model()),
        "no cls token",
        holds("tokenizer.cls_token_id is None"),
        fixed=True,
    ),
    Case(
        "role-unset",
        chat({"eos_token": "<|e|>"}, llama_model(pad_token_id=0)),
        chat({"eos_token": "<|e|>"}),
        "there is no pad token.",
        severity="advice",
    ),
    Case(
        "pad-id-unusable",
        chat(ENDS, llama_model("LlamaForSequenceClassification")),
        chat(ENDS, llama_model()),
        "is unset",
        model_raises("model(**inputs('a', 'a b', padding=True))"),
        fixed=True,
    ),
    Case(
        "pad-id-unusable",
        chat(ENDS, llama_model(pad_token_id=300)),
        chat(ENDS, llama_model(pad_token_id=260)),
        "`vocab_size` is 300",
        model_raises("model"),
        fixed=True,
    ),
    Case(
        "pad-id-unusable",
        chat(ENDS, llama_model() | {"generation_config.json": {"pad_token_id": -1}}),
        chat(ENDS, llama_model() | {"generation_config.json": {"pad_token_id": 260}}),
        "is `-1`",
        model_raises("t.GenerationConfig.from_pretrained(sys.argv[1]).save_pretrained('saved')"),
        fixed=True,
    ),
    Case(
        "post-processor-stale",
        chat(post_processor=f.template_processor(["<|s|>"], [], {"<|s|>": 1})),
        chat(post_processor=f.template_processor(["<|s|>"], [], {"<|s|>": 260})),
        "as id 1, but that token is 260",
        lambda real, folder: real.encode("4.57", folder, "a")[0] != 260,
        fixed=True,
    ),
    Case(
        "decoding-garbled",
        f.generic(decoder=None),
        f.generic(),
        "`Ġ` for a space",
        holds("tokenizer.decode(tokenizer.encode('a b')) != 'a b'"),
        fixed=True,
    ),
    Case(
        "spaces-cleaned-up",
        f.generic({"clean_up_tokenization_spaces": True}, files=llama_model()),
        f.bert({"clean_up_tokenization_spaces": True}, bert_model()),
        "is true",
        holds("tokenizer.decode(tokenizer.encode('a != b')) == 'a!= b'"),
        fixed=True,
    ),
    Case(
        "added-token-garbled",
        f.generic(added=[f.entry("café", special=False)]),
        f.generic(added=[f.entry("你好é", special=False)]),
        "`café` is decoded as `caf\ufffd`",
        holds("any(tokenizer.decode([260]) != text for text in tokenizer.get_added_vocab())", "5.27"),
    ),
    Case(
        "start-id-missing",
        f.generic(INPUTS, files=BART | {"generation_config.json": {"max_length": 5}}),
        f.generic(INPUTS, files=BART),
        "config.json says 2",
        model_raises("model.save_pretrained('saved') or reloaded(model).generate(**inputs('a'))"),
        fixed=True,
    ),
    Case(
        "tokens-missing",
        f.generic(files=llama_model(vocab_size=261)),
        f.generic(files=llama_model(vocab_size=264)),
        "only 260 tokens",
    ),
    Case(
        "vocabulary-repeats",
        f.without(f.bert(files={"vocab.txt": "a\n" + f.bert()["vocab.txt"]}), f.TOKENIZER),
        f.without(f.bert(), f.TOKENIZER),
        "`a`, which is id 0",
        holds(
            "tokenizer.save_pretrained('s') and open('s/vocab.txt').read() != open(sys.argv[1] + '/vocab.txt').read()"
        ),
    ),
    Case(
        "unknown-text-lost",
        with_model_options(f.generic(), vocab={"a": 0, "b": 1}, merges=[]),
        f.generic(),
        "`Z` is silently dropped",
        holds("tokenizer.encode('Z') == []"),
    ),
    Case(
        "unknown-text-lost",
        with_model_options(f.generic(), vocab={"a": 0, "b": 1}, merges=[], unk_token="<unk>"),
        with_model_options(f.generic(), unk_token="<unk>"),
        "Encoding `Z` raises",
        lambda real, folder: not isinstance(real["4.57"].observe(folder, ["Z"]).get("encoding", {}).get("Z"), list),
        severity="error",
    ),
    Case(
        "case-mismatch",
        f.bert(files=CASED),
        f.bert({"do_lower_case": False}, CASED),
        "the vocabulary is cased",
        holds("tokenizer.tokenize('A') == ['a']"),
        fixed=True,
    ),
    Case(
        "case-mismatch",
        f.bert({"do_lower_case": False}),
        f.bert(),
        "no capitals",
        holds("tokenizer.tokenize('Hello') == ['[UNK]']"),
        fixed=True,
    ),
    Case(
        "own-code",
        f.generic({"tokenizer_class": "Mine", "auto_map": {"AutoTokenizer": ["tokenization_a.Mine", None]}}),
        f.generic(),
        "`tokenization_a.py` is not in the folder",
    ),
    Case(
        "own-code",
        f.generic({"tokenizer_class": "Mine", "auto_map": {"AutoTokenizer": ["org/base--tokenization_a.Mine", None]}}),
        f.generic({"auto_map": {"AutoProcessor": "processing_a.Mine"}}),
        "only with `trust_remote_code=True`",
        lambda real, folder: real.error("4.57", folder),
    ),
    Case(
        "map-string-list",
        f.llama({f.DECODER: f.decoder(310, "<a>")}, {f.MAP: {f.LIST: ["<a>"]}}),
        chat(files={f.MAP: {f.LIST: ["<|s|>"]}}),
        "`<a>` as plain text",
        fixed=True,
    ),
    Case(
        "vocabulary-copies-differ",
        f.gpt2(files={"merges.txt": "#version: 0.2\nĠ a\n"}),
        f.gpt2(),
        "merge 2 is absent here",
        lambda real, folder: real.encode("4.57", folder, "he") != real.encode("4.57-slow", folder, "he"),
    ),
    Case(
        "vocabulary-copies-differ",
        f.bert(files={"vocab.txt": f.bert()["vocab.txt"].replace("hello", "other")}),
        f.bert(),
        "`other` is id 61 here, and no token",
        lambda real, folder: real.encode("4.57", folder, "hello") != real.encode("4.57-slow", folder, "hello"),
    ),
]
