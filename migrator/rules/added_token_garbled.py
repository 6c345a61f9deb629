"""A byte-level decoder takes each letter of its alphabet for one byte, in an added token too."""

from collections.abc import Iterator

from migrator.formats import byte_level, names
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.kinds import MAY_GENERATE
from migrator.rules.support.rule import Problem, Rule
from migrator.wording import quoted, some_tokens


def find(checked: CheckedFolder) -> Iterator[Problem]:
    reading = checked.reading
    if not (
        checked.knows_class
        and reading.in_rust
        and reading.pipeline
        and reading.pipeline.has_step("decoder", "ByteLevel")
    ):
        return
    added = (token.content for token in reading.table.values() if not token.special)
    if garbled := [text for text in added if byte_level.is_taken_for_other_bytes(text)]:
        decoded = byte_level.bytes_of(garbled[0]).decode(errors="replace")
        evidence = f"the vocabulary is over bytes, and has the added {some_tokens(garbled)}"
        harm = f"{quoted(garbled[0])} is decoded as {quoted(decoded)}"
        yield Problem(
            names.CONFIG, evidence, harm, "Leave such words to the merges, unless the model was trained with them"
        )


RULE = Rule(
    "an added token with an accent does not decode to its own text", "warning", find, order=53, concerns=MAY_GENERATE
)
