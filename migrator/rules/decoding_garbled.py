"""Whatever the pipeline does to spaces and bytes, its decoder has to undo."""

from collections.abc import Iterator

from migrator.compare.proof import Allow
from migrator.formats import names
from migrator.formats.jsontext import Json
from migrator.readers.pipeline import Pipeline, flat_steps
from migrator.results import Severity
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.kinds import Kind
from migrator.rules.support.rule import Fix, Problem, Rule
from migrator.wording import quoted


def _lacking(checked: CheckedFolder) -> tuple[str, Json] | None:
    """What decoded text shows for want of a decoder, and the decoder that would undo it."""
    file = checked.tokenizer_json
    if file is None:
        return None
    pipeline = Pipeline.stated_in(file)
    if pipeline.has_step("pre_tokenizer", "ByteLevel"):
        decoder = {"type": "ByteLevel", "add_prefix_space": True, "trim_offsets": True, "use_regex": True}
        return None if pipeline.has_step("decoder", "ByteLevel") else ("`Ġ` for a space, and garbled accents", decoder)
    if pipeline.steps("decoder"):
        return None
    if step := next((step for step in flat_steps(pipeline.pre_tokenizer) if step.get("type") == "Metaspace"), None):
        steps = [{"type": "ByteFallback"}, step]
        decoder = {"type": "Sequence", "decoders": steps} if pipeline.model.get("byte_fallback") else step
        return f"{quoted(str(step.get('replacement')))} for a space, and words in pieces", decoder
    if pipeline.model["type"] == "WordPiece" and (prefix := pipeline.model.get("continuing_subword_prefix")):
        return f"words in pieces, with {quoted(str(prefix))}", {"type": "WordPiece", "prefix": prefix, "cleanup": True}
    return None


def find(checked: CheckedFolder) -> Iterator[Problem]:
    if lacking := _lacking(checked):
        shows, decoder = lacking
        severity: Severity = "advice" if checked.kind is Kind.ENCODER else "warning"
        evidence = "the `decoder` stage is missing, or does not undo what encoding does"
        yield Problem(
            names.TOKENIZER, evidence, f"Decoded text has {shows}", f"Write a `{decoder['type']}` decoder", severity
        )


def fix(checked: CheckedFolder) -> Fix:
    file, lacking = checked.tokenizer_json, _lacking(checked)
    assert file and lacking
    return Fix(file.in_folder(checked.folder, {"decoder": lacking[1]}), [Allow(["pipeline"], rows=["decoder"])])


RULE = Rule("tokenizer.json has no decoder stage to match its pre-tokenizer", "warning", find, fix, order=51)
