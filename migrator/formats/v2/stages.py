"""What both directions of the conversion know about a pipeline's stages."""

from migrator.formats.jsontext import Json

# The split that a `ByteLevel` step makes by itself.
GPT2_WORDS = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"


class Inexpressible(ValueError):
    """The other format has no way to say what this stage does."""


def steps_of(stage: Json | None, key: str) -> list[Json]:
    if stage is None:
        return []
    return [step for inner in stage[key] for step in steps_of(inner, key)] if key in stage else [stage]


def joined(steps: list[Json], key: str) -> Json | None:
    return {"type": "Sequence", key: steps} if len(steps) > 1 else next(iter(steps), None)
