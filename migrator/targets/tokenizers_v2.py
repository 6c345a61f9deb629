"""tokenizer.json in format 2.0, roles included, for tokenizers 1.0"""

from migrator.edits.release.build import build_release
from migrator.formats import jsontext, names
from migrator.formats.v2.stages import Inexpressible
from migrator.formats.v2.upgrade import upgraded
from migrator.preset.source import Source
from migrator.readers.lone_file import LONE_FILE
from migrator.targets import Output, refusal

_NAME = "tokenizers-v2"


def build(source: Source) -> Output:
    if source.base is None:
        raise refusal(source, _NAME, f"{names.TOKENIZER} holds a vocabulary, and there is none", "Give a `base`")
    # A portable release's tokenizer.json is the whole tokenizer, even where the base's is not.
    release = build_release(source, source.base, always_portable=True)
    folder = release.edit.folder
    if names.TOKENIZER not in folder:
        raise refusal(
            source, _NAME, f"no {names.TOKENIZER} can be made that splits text as {source.base.reading.built_by} does"
        )
    for one in release.verdict.disagreements if release.verdict else ():
        if one.reader == LONE_FILE:
            raise refusal(source, _NAME, f"read alone, {names.TOKENIZER} {one.detail}")
    try:
        document = upgraded(folder.json(names.TOKENIZER), source.tokens.roles)
    except Inexpressible as stage:
        raise refusal(source, _NAME, f"format 2.0 cannot express {stage}") from None
    notes = ["only tokenizers 1.0 and later read format 2.0; transformers needs the unified target's file"]
    return Output({names.TOKENIZER: jsontext.dump(document)}, notes)
