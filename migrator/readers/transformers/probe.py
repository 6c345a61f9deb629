"""Records what a real transformers release makes of tokenizer folders.

Runs as a script in that release's environment, so it imports nothing from tokmig. Each line of standard input is a
job, {"folder", "slow", "texts", "vocabulary", "agreement", "meanings"}, and is answered by one line of JSON.
"""

import hashlib
import json
import os
import sys
import tempfile
import warnings
from collections.abc import Callable
from typing import Any

FLAGS = ("lstrip", "normalized", "rstrip", "single_word", "special")
ROLES = ("bos", "eos", "unk", "sep", "pad", "cls", "mask")
SETTINGS = ("chat_template", "model_max_length", "padding_side", "truncation_side", "model_input_names")


def attempt(call: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    try:
        return call(*arguments, **options)
    except Exception as error:
        return f"raises {type(error).__name__}"


def observe(tokenizer: Any, job: dict[str, Any]) -> dict[str, Any]:
    encoded = {text: attempt(tokenizer.encode, text) for text in job["texts"]}
    seen = {
        "length": len(tokenizer),
        "roles": {key[:-6]: str(text) for key, text in tokenizer.special_tokens_map.items() if key.endswith("_token")},
        "special": dict.fromkeys(map(str, tokenizer.all_special_tokens), True),
        "tokens": {
            str(token_id): [str(token), *(flag for flag in FLAGS if getattr(token, flag))]
            for token_id, token in tokenizer.added_tokens_decoder.items()
        },
        "settings": {name: getattr(tokenizer, name, None) for name in SETTINGS},
        "encoding": encoded,
        "decoding": {
            text: [attempt(tokenizer.decode, ids, skip_special_tokens=skip) for skip in (False, True)]
            for text, ids in encoded.items()
            if isinstance(ids, list)
        },
    }
    if job["agreement"]:
        plain = {"skip_special_tokens": True, "clean_up_tokenization_spaces": False}
        seen["text"] = {text: attempt(tokenizer.decode, ids, **plain) for text, ids in encoded.items()}
        seen["pair"] = attempt(tokenizer.encode, "a b", "he")
        seen["role_ids"] = {role: attempt(getattr, tokenizer, f"{role}_token_id") for role in ROLES}
    if job["vocabulary"]:
        seen["vocabulary"] = hashlib.sha256(ascii(sorted(tokenizer.get_vocab().items())).encode()).hexdigest()[:12]
    if job["meanings"]:
        ids = sorted({*tokenizer.get_vocab().values(), *tokenizer.added_tokens_decoder})
        seen["meanings"] = [(token_id, tokenizer.convert_ids_to_tokens(token_id)) for token_id in ids]
    return seen


def main() -> None:
    # transformers and tokenizers both print to standard output.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    os.environ.update(HF_HUB_OFFLINE="1", TRANSFORMERS_VERBOSITY="critical", TOKENIZERS_PARALLELISM="false")
    os.environ["TIKTOKEN_CACHE_DIR"] = ""  # its cache goes by path, and would answer with another folder's file
    warnings.simplefilter("ignore")
    from transformers import AutoTokenizer

    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for job in map(json.loads, sys.stdin):
            os.symlink(job["folder"], "0")  # some releases guess the model type from the folder's path
            try:
                options = {"use_fast": False} if job["slow"] else {}
                seen = observe(AutoTokenizer.from_pretrained("0", trust_remote_code=False, **options), job)
            except KeyboardInterrupt:
                raise
            except BaseException as error:  # a Rust panic is no Exception
                seen = {"error": f"{type(error).__name__}: {' '.join(str(error).split())[:160]}"}
            os.remove("0")
            print(json.dumps(seen, default=str), file=answers, flush=True)


if __name__ == "__main__":
    main()
