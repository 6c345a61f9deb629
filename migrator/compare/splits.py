"""A quick trial that needs no vocabulary: whether two pipelines cut ordinary text into other words."""

from functools import lru_cache

import msgspec

from migrator.compare import trial_texts
from migrator.readers.encoder import words_by
from migrator.readers.pipeline import Pipeline


def split_differently(one: Pipeline, other: Pipeline) -> bool:
    if all(one.steps(stage) == other.steps(stage) for stage in ("normalizer", "pre_tokenizer")):
        return False
    stages = [msgspec.json.encode([pipeline.normalizer, pipeline.pre_tokenizer]) for pipeline in (one, other)]
    return _words(stages[0]) != _words(stages[1])


@lru_cache(32)  # a tree's folders have few pipelines between them
def _words(stages: bytes) -> list[list[str]] | None:
    normalizer, pre_tokenizer = msgspec.json.decode(stages)
    return words_by(Pipeline(normalizer, pre_tokenizer, None, {}), trial_texts.PLAIN)
