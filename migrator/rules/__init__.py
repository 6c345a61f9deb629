"""The rules of `tokmig check`. Each is one module here, named after it, with a `RULE`."""

from functools import cache
from importlib import import_module

from migrator.rules.rule import Rule

# Fixes run in this order: first those that let a loader read the folder, then the migration, then what builds on it.
NAMES = (
    "file-unreadable",
    "vocabulary-missing",
    "stale-path",
    "extra-special-list",
    "tokenizer-class-unportable",
    "role-object-form",
    "setting-invalid",
    "map-special-key",
    "map-object-list",
    "merges-format",
    "decoder-missing",
    "id-gap-or-collision",
    "added-token-conflict",
    "id-past-embedding",
    "role-unresolved",
    "template-token-unknown",
    "stop-token-mismatch",
    "template-location",
    "bos-flag-mismatch",
    "class-overrides-pipeline",
    "loaders-disagree",
    "double-bos",
    "token-flags",
    "pad-equals-eos",
    "tool-marker-special",
    "special-list-replaced",
    "role-id-mismatch",
    "gguf-token-type",
    "added-tokens-in-base",
    "legacy-file-stale",
    "legacy-file-needed",
    "slow-files-missing",
)


@cache
def rule(name: str) -> Rule:
    found: Rule = import_module(f"{__name__}.{name.replace('-', '_')}").RULE
    return found
