"""`tokenizer.json` read alone by the `tokenizers` library, as servers outside Python do."""

from migrator.formats import names
from migrator.formats.tokenizer_json import TokenizerJson
from migrator.readers.pipeline import Pipeline
from migrator.readers.post_processor import PostProcessor
from migrator.readers.reading import Reading
from migrator.readers.transformers.backends import stated_table
from migrator.readers.transformers.versions import NEWEST

LONE_FILE = names.TOKENIZER


def read_alone(file: TokenizerJson) -> Reading:
    """The file has no roles and no settings."""
    processor = PostProcessor.stated_in(file)
    return Reading(
        reader=LONE_FILE,
        built_by="tokenizers",
        in_rust=True,
        roles={},
        listed=(),
        table=stated_table(file, NEWEST).tokens,
        matching_quirks={},
        settings={},
        automatic_ids=processor.automatic_ids,
        pair=processor.pair,
        post_processor=processor.spelt,
        pipeline=Pipeline.stated_in(file),
        vocabulary=file.vocabulary,
        verified=True,
    )
