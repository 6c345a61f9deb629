"""Print what one transformers release says about its own tokenizer classes, as JSON.

Runs inside that release's environment; arguments are more class names to try.
`python -m tests.oracle.class_tables` gathers the output of every release.
"""

import ast
import inspect
import itertools
import json
import os
import re
import sys
import textwrap

os.environ.update(HF_HUB_OFFLINE="1", TRANSFORMERS_VERBOSITY="critical")

import transformers
from measure_blueprints import blueprint
from measure_configs import config_types, processors
from transformers.models.auto import configuration_auto, tokenization_auto

V5 = transformers.__version__.startswith("5")
ROLES = [f"{role}_token" for role in ("bos", "eos", "unk", "sep", "pad", "cls", "mask")]
TOKEN_STATE = re.compile(r"additional_special_tokens|extra_special_tokens|added_tokens_|add_tokens|add_special_tokens")


def constructors(cls):
    """The model-specific __init__ methods, most derived first."""
    owners = [owner for owner in cls.__mro__ if ".models." in owner.__module__ and "__init__" in vars(owner)]
    return [owner.__init__ for owner in owners]


def is_super_call(statement):
    return ast.unparse(statement).startswith("super().__init__")


def wraps(body):
    """The flags that the constructor puts on a role given as a string."""
    found = {}
    for node in itertools.chain.from_iterable(map(ast.walk, body)):
        if isinstance(node, ast.Assign) and (role := ast.unparse(node.targets[0])) in ROLES:
            call = node.value.body if isinstance(node.value, ast.IfExp) else node.value
            if isinstance(call, ast.Call) and ast.unparse(call.func) == "AddedToken":
                flags = {keyword.arg: ast.literal_eval(keyword.value) for keyword in call.keywords}
                found[role] = found.get(role) or {
                    flag: value for flag, value in flags.items() if value or flag == "normalized"
                }
    return found


def describe(cls):
    bases = {base.__name__ for base in cls.__mro__}
    rust = bool(bases & {"PreTrainedTokenizerFast", "TokenizersBackend"})
    codes = getattr(sys.modules[cls.__module__], "FAIRSEQ_LANGUAGE_CODES", None)
    facts = {
        "name": (constructors(cls) or [cls])[0].__qualname__.partition(".")[0].removesuffix("Fast"),
        "rust": rust,
        "files": {key: name for key, name in cls.vocab_files_names.items() if not key.startswith("tokenizer_")},
        "defaults": {"model_input_names": cls.model_input_names, "padding_side": cls.padding_side},
        "wraps": {},
        "languages": " ".join(codes) if isinstance(codes, list) else None,
    }
    if hasattr(cls, "set_prefix_tokens"):
        from transformers.models.whisper.tokenization_whisper import LANGUAGES, TO_LANGUAGE_CODE

        facts["language_names"] = {code: code for code in LANGUAGES} | TO_LANGUAGE_CODE
    for init in reversed(constructors(cls)):
        body = ast.parse(textwrap.dedent(inspect.getsource(init))).body[0].body
        forwarded = {keyword.arg for call in filter(is_super_call, body) for keyword in call.value.keywords}
        own_code = "\n".join(ast.unparse(statement) for statement in body if not is_super_call(statement))
        for name, parameter in inspect.signature(init).parameters.items():
            value = parameter.default
            unused_role = name.endswith("_token") and isinstance(value, str) and name not in forwarded
            if isinstance(value, bool | int | str | list) and not unused_role and len(str(value)) < 200:
                facts["defaults"][name] = value
        facts["wraps"] |= wraps(body)
        facts["follows_add_flags"] = "update_post_processor" in own_code
        facts["prefix_needs_model"] = rust and "add_prefix_space is not None" in own_code and "from_slow" in own_code
        facts["edits_tokens"] = bool(TOKEN_STATE.search(own_code)) or facts.get("edits_tokens", False)
    if transformers.__version__.startswith("4.44") and "mask_token" in vars(cls):  # later releases bypass the setter
        setter = textwrap.dedent(inspect.getsource(cls.mask_token.fset)).replace("value", "mask_token")
        facts["wraps"] = wraps(ast.parse(setter).body[0].body) | facts["wraps"]
    if V5 and rust:
        facts["rebuilds"] = "__init__" in vars(cls) and cls.__name__ != "TokenizersBackend"
        facts["model"] = getattr(cls.model, "__name__", None)
        if constructors(cls):
            facts["automatic_roles"] = frame(cls)
    elif rust and cls.slow_tokenizer_class:
        facts["slow"] = cls.slow_tokenizer_class.__name__
    return {key: value for key, value in facts.items() if value}


def frame(cls):
    """The roles that the class puts before and after every text, whatever tokenizer.json says."""
    marks = {role: f"<{role}>" for role in ("bos_token", "eos_token", "sep_token", "cls_token")}
    try:
        from tokenizers.processors import ByteLevel

        tokenizer = cls(**marks, post_processor=ByteLevel())
        if type(tokenizer.backend_tokenizer.post_processor) is ByteLevel:
            return None
        tokenizer.add_tokens("<text>")
        tokens = tokenizer.convert_ids_to_tokens(tokenizer.encode("<text>"))
    except Exception:
        return None
    roles = [token[1:-7] if token in marks.values() else "?" for token in tokens]
    middle = tokens.index("<text>")
    return [roles[:middle], roles[middle + 1 :]]


def main():
    classes, built = {}, {}
    names = {name for name in dir(transformers) if re.search(r"Tokenizer(Fast)?$|^TokenizersBackend$", name)}
    for name in sorted({*names, *sys.argv[1:]} - {"AutoTokenizer"}):
        try:
            cls = tokenization_auto.tokenizer_class_from_name(name)
            if not hasattr(cls, "vocab_files_names") or (V5 and name.endswith("Fast")):
                continue
        except Exception:  # a class that needs a framework which is not installed
            continue
        classes[name] = describe(cls)
        twin = getattr(cls, "slow_tokenizer_class", None)
        inits = constructors(cls) + (constructors(twin) if twin else [])
        is_rust = classes[name].get("rust", False)
        if inits and (found := blueprint(cls, inits, is_rust, V5 and is_rust)):
            built[name] = found
    registered = tokenization_auto.TOKENIZER_MAPPING_NAMES
    known_types = {*configuration_auto.CONFIG_MAPPING_NAMES, *registered}
    result = {
        "classes": classes,
        "blueprints": built,
        "config_types": config_types(),
        "processors": processors(),
        "model_types": {
            model_type: " ".join(filter(None, [names] if V5 else names or []))
            for model_type in sorted(known_types)
            if (names := registered.get(model_type))
        },
        "overriding_types": sorted(getattr(tokenization_auto, "MODELS_WITH_INCORRECT_HUB_TOKENIZER_CLASS", ())),
    }
    print("\n" + json.dumps(result))  # on the last line: transformers prints too


if __name__ == "__main__":
    main()
