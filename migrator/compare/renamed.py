"""What readings become under a rename, and under nothing else."""

import dataclasses
from collections.abc import Mapping

from msgspec.structs import replace

from migrator.compare.readings import ignores_normalized, without_normalized
from migrator.formats.vocabulary import Vocabulary
from migrator.readers.transformers.loader_reading import LoaderReading, Readings


def as_renamed(before: Readings, after: Readings, pairs: Mapping[str, str]) -> tuple[Readings, Readings]:
    """What `after` should be, and `after` as it is to be held against that."""

    # A role that the class supplied is now stated, and takes its entry's `normalized`. Where that is idle, let it.
    def relaxed(reading: LoaderReading) -> LoaderReading:
        return without_normalized(reading) if ignores_normalized(reading) else reading

    expected = {loader: relaxed(_expected(old, pairs)) for loader, old in before.loaded.items()}
    return before._replace(loaded=expected), after._replace(loaded={k: relaxed(r) for k, r in after.loaded.items()})


def _expected(old: LoaderReading, pairs: Mapping[str, str]) -> LoaderReading:
    vocabulary = old.vocabulary
    if old.knows_vocabulary:
        vocabulary = Vocabulary({pairs.get(text, text): token_id for text, token_id in vocabulary.ids.items()})
    return dataclasses.replace(
        old,
        roles={role: pairs.get(text, text) for role, text in old.roles.items()},
        listed=tuple(pairs.get(text, text) for text in old.listed),
        table={i: replace(token, content=pairs.get(token.content, token.content)) for i, token in old.table.items()},
        matching_quirks={pairs.get(text, text): oddity for text, oddity in old.matching_quirks.items()},
        vocabulary=vocabulary,
    )
