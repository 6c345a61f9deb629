"""File names and config keys that the Hugging Face formats fix."""

import re

from migrator.model import STANDARD_ROLES

CONFIG = "tokenizer_config.json"
MAP = "special_tokens_map.json"
ADDED = "added_tokens.json"
TOKENIZER = "tokenizer.json"
VOCAB_JSON = "vocab.json"
VOCAB_TXT = "vocab.txt"
MERGES = "merges.txt"
SENTENCEPIECE = "tokenizer.model"
PROPHETNET = "prophetnet.tokenizer"
TEKKEN = "tekken.json"
TEMPLATE = "chat_template.jinja"
PROCESSOR_TEMPLATE = "chat_template.json"
MORE_TEMPLATES = "additional_chat_templates"
MODEL_CONFIG = "config.json"
PROCESSOR_CONFIG = "processor_config.json"
PROCESSOR_CONFIGS = (PROCESSOR_CONFIG, "preprocessor_config.json")
# diffusers lists each component and its class in this file, in the folder above them.
PIPELINE_INDEX = "model_index.json"
ADAPTER_CONFIG = "adapter_config.json"
GENERATION_CONFIG = "generation_config.json"

DECODER = "added_tokens_decoder"
LIST = "additional_special_tokens"
EXTRA = "extra_special_tokens"
OWN_ROLES = "model_specific_special_tokens"
CLASS = "tokenizer_class"
ROLE_KEYS = tuple(f"{role}_token" for role in STANDARD_ROLES)

SENTENCEPIECE_NAMES = (SENTENCEPIECE, "spiece.model", "sentencepiece.bpe.model", "spm.model", "sentencepiece.model")
# Any of these makes a folder a tokenizer. `vocab.txt` alone does not: it is a common name for other things.
MARKERS = frozenset({CONFIG, MAP, ADDED, TOKENIZER})

_VOCABULARY = (
    r"tokenizer(\.\d[\w.]*)?\.json|tekken\.json|.*vocab.*\.(json|txt)|merges\.txt|.*\.(spm|tiktoken|codes|tokenizer)"
    r"|(.*(tokenizer|piece|spm|bpe|tiktoken).*|sp)\.model(\.v\w+)?"
)
_OTHER = (
    r"(tokenizer_|generation_|preprocessor_|processor_|video_preprocessor_|adapter_)?config\.json"
    r"|special_tokens_map\.json|added_tokens\.json|chat_template\.(jinja|json)|additional_chat_templates/[^/]+\.jinja"
    r"|(normalizer|emoji|byte_maps|word_shape|word_pronunciation)\.json|dict\.txt"
    r"|(tokeniz|configuration_).*\.py"
)
is_vocabulary = re.compile(_VOCABULARY).fullmatch
belongs_to_tokenizer = re.compile(f"{_VOCABULARY}|{_OTHER}").fullmatch


def affects_tokens(name: str) -> bool:
    """Whether a loader would take tokens or a template from this file, if it were left in a folder."""
    return name in MARKERS or name in (TEMPLATE, MORE_TEMPLATES, VOCAB_JSON, VOCAB_TXT, MERGES, *SENTENCEPIECE_NAMES)
