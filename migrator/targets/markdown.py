"""A token table for a model card"""

from migrator.preset.source import Source
from migrator.preset.token_table import rows_of
from migrator.targets import Output
from migrator.templating.built_in import rendered

_SHORTEST_FOLDED_RUN = 16


def build(source: Source) -> Output:
    rows = rows_of(source.tokens, _SHORTEST_FOLDED_RUN)
    return Output({"special_tokens.md": rendered("special_tokens.md", rows=rows)})
