"""Run in a real transformers version: for each folder under a path, a digest of how it encodes, decodes and stops."""

import hashlib
import json
import os
import sys
import warnings

TEXTS = [
    "Hello world, it is a b.",
    "hello the quick  brown fox jumps over the lazy dog ",
    " a\nb\té 1 你好 ello",
    "a <a> b<b>c </s> <unk>x[MASK] <|endoftext|> <A> [CLS]",
]
TALK = [{"role": "user", "content": "hello"}]


def attempt(call, *arguments, **options):
    try:
        return repr(call(*arguments, **options))
    except KeyboardInterrupt:
        raise
    except BaseException:  # a Rust panic is no Exception
        return "raises"


def tokenizing(folder):
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=True)
    seen = [attempt(lambda: dict(tokenizer(TEXTS[:2], padding=True, truncation=True, max_length=24)))]
    seen.append(attempt(lambda: dict(tokenizer(*TEXTS[:2], truncation=True, return_token_type_ids=True))))
    seen += [attempt(tokenizer.encode, text) for text in TEXTS]
    seen += [attempt(lambda text=text: tokenizer.decode(tokenizer.encode(text))) for text in TEXTS]
    seen += [attempt(tokenizer.decode, list(range(len(tokenizer))), skip_special_tokens=skip) for skip in (False, True)]
    seen.append(attempt(tokenizer.apply_chat_template, TALK, tokenize=False))
    seen.append(attempt(tokenizer.apply_chat_template, TALK, tokenize=False, chat_template="rag"))
    return [*seen, tokenizer.eos_token_id]


def stopping(folder):
    from transformers import AutoConfig, GenerationConfig

    if os.path.exists(os.path.join(folder, "generation_config.json")):
        stops = GenerationConfig.from_pretrained(folder).eos_token_id
    elif os.path.exists(os.path.join(folder, "config.json")):
        stops = AutoConfig.from_pretrained(folder).eos_token_id
    else:
        return "no model"
    return sorted(set(stops if isinstance(stops, list) else [stops]), key=str)


def main(root):
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    os.environ.update(HF_HUB_OFFLINE="1", TRANSFORMERS_VERBOSITY="critical", TIKTOKEN_CACHE_DIR="")
    os.environ.update(HF_MODULES_CACHE=f"{root}-modules-{os.getpid()}", TOKENIZERS_PARALLELISM="false")
    warnings.simplefilter("ignore")
    os.chdir(root)  # some versions guess the model type from the folder's path
    found = {}
    for folder in sorted(os.listdir()):
        seen = attempt(tokenizing, folder)
        digest = seen if seen == "raises" else hashlib.sha256(ascii(seen).encode()).hexdigest()
        found[folder] = {"tokens": digest, "stops": attempt(stopping, folder)}
    json.dump(found, answers)


if __name__ == "__main__":
    main(sys.argv[1])
