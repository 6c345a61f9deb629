"""tokenizer.json in format 2.0, roles included, for tokenizers 1.0"""

from migrator.edits.release.build import build_release
from migrator.formats import jsontext, names, tokenizer_json_v2
from migrator.preset.source import Source
from migrator.targets import Output, refusal

_NAME = "tokenizers-v2"


def build(source: Source) -> Output:
    if source.base is None:
        raise refusal(source, _NAME, f"{names.TOKENIZER} holds a vocabulary, and there is none", "Give a `base`")
    release = build_release(source, source.base).edit
    if names.TOKENIZER not in release.folder:
        raise refusal(source, _NAME, f"only its own Python class can split text as {source.base.reading.built_by} does")
    try:
        document = tokenizer_json_v2.upgraded(release.folder.json(names.TOKENIZER), source.tokens.roles)
    except tokenizer_json_v2.Inexpressible as stage:
        raise refusal(source, _NAME, f"format 2.0 cannot express {stage}") from None
    notes = ["only tokenizers 1.0 and later read format 2.0; transformers needs the unified target's file"]
    return Output({names.TOKENIZER: jsontext.dump(document)}, notes)
