"""What happens to ordinary text, stage by stage, as data that the `tokenizers` library can build."""

import hashlib
import json
from functools import cached_property
from typing import Any, Literal

from migrator.formats.jsontext import Json
from migrator.formats.tokenizer_json import TokenizerJson

Stage = Literal["normalizer", "pre_tokenizer", "decoder", "model"]
STAGES: tuple[Stage, ...] = ("normalizer", "pre_tokenizer", "decoder", "model")

_STEP_LISTS = ("normalizers", "pretokenizers", "decoders")
# Values that mean the same as leaving the key out, and keys that change offsets but no id.
_UNSAID = {"use_regex": True, "split": True, "invert": False}
_IDLE = ("trim_offsets", "str_rep")
_MOST_VARIANTS = 32


class Pipeline:
    """Each stage as tokenizer.json spells it; `model` is its options, without the tables. Equality ignores spelling."""

    def __init__(self, normalizer: Json | None, pre_tokenizer: Json | None, decoder: Json | None, model: Json) -> None:
        self.normalizer, self.pre_tokenizer, self.decoder, self.model = normalizer, pre_tokenizer, decoder, model
        self._variants: dict[object, Pipeline] = {}

    @classmethod
    def stated_in(cls, file: TokenizerJson) -> "Pipeline":
        def read() -> Pipeline:
            get, model = file.document.get, file.document["model"]
            options = {key: value for key, value in model.items() if key not in ("vocab", "merges")}
            return cls(get("normalizer"), get("pre_tokenizer"), get("decoder"), {"type": file.model_type} | options)

        return file.remember("pipeline", read)

    def replaced(self, **stages: Any) -> "Pipeline":
        return Pipeline(**({stage: getattr(self, stage) for stage in STAGES} | stages))

    def with_options(self, stage: Stage, **options: Any) -> "Pipeline":
        """With these options of one stage set. Every loader asks for the same few, so they are kept."""
        key = (stage, repr(options))
        if key not in self._variants:
            if len(self._variants) > _MOST_VARIANTS:
                self._variants.clear()
            self._variants[key] = self.replaced(**{stage: getattr(self, stage) | options})
        return self._variants[key]

    @cached_property
    def _meaning(self) -> dict[Stage, list[Json]]:
        meaning = {stage: [_plain(step, stage) for step in flat_steps(getattr(self, stage))] for stage in STAGES[:3]}
        return meaning | {"model": [_plain_model(self.model)]}

    def steps(self, stage: Stage) -> list[Json]:
        """The stage's steps in order, each in one fixed spelling."""
        return self._meaning[stage]

    def has_step(self, stage: Stage, *kinds: str) -> bool:
        return any(step.get("type") in kinds for step in self.steps(stage))

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Pipeline) and self._meaning == other._meaning)

    def encodes_like(self, other: "Pipeline") -> bool:
        return all(self.steps(stage) == other.steps(stage) for stage in STAGES if stage != "decoder")

    def described(self) -> dict[str, str]:
        """Each stage in words, for messages."""
        return {stage: " + ".join(map(_described, self.steps(stage))) or "none" for stage in STAGES}


def flat_steps(stage: Any) -> list[Json]:
    if not isinstance(stage, dict):
        return []
    for key in _STEP_LISTS:
        if isinstance(stage.get(key), list):
            return [step for inner in stage[key] for step in flat_steps(inner)]
    return [stage]


def _plain(step: Json, stage: Stage) -> Json:
    kind, options = step.get("type"), {key: value for key, value in step.items() if key not in _IDLE}
    if kind == "ByteLevel" and stage == "decoder":
        return {"type": kind}
    if kind == "Metaspace":
        prepends = options.pop("add_prefix_space", True)
        options["prepend_scheme"] = options.get("prepend_scheme", "always") if prepends else "never"
        options["split"] = stage == "decoder" or options.get("split", True)
    elif kind == "BertNormalizer" and options.get("strip_accents") is None:
        options["strip_accents"] = options.get("lowercase")
    return {key: value for key, value in options.items() if value != _UNSAID.get(key)}


def _plain_model(model: Json) -> Json:
    said = {key: value for key, value in model.items() if value or (key == "unk_id" and value is not None)}
    if "unk_token" not in said:
        said.pop("fuse_unk", None)
    return said


def _described(step: Json) -> str:
    if step.get("type") == "Precompiled":
        return f"Precompiled({hashlib.sha256(ascii(step.get('precompiled_charsmap')).encode()).hexdigest()[:16]})"
    options = (
        f"{key}={json.dumps(step[key], ensure_ascii=False, default=repr)}" for key in sorted(step) if key != "type"
    )
    return f"{step.get('type')}({', '.join(options)})"
