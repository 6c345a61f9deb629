"""A byte-level decoder takes each Latin-1 letter of a token for one byte, in an added token too."""

import re
from collections.abc import Iterator

from migrator.formats import names
from migrator.rules.checked_folder import CheckedFolder
from migrator.rules.kinds import MAY_GENERATE
from migrator.rules.rule import Problem, Rule
from migrator.wording import quoted, some_tokens

# A token with any other character in it is passed through as it is.
_TAKEN_FOR_BYTES = re.compile(r"[!-~¡-¬®-ÿ]+")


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
    if garbled := [text for text in added if not text.isascii() and _TAKEN_FOR_BYTES.fullmatch(text)]:
        decoded = garbled[0].encode("latin-1").decode(errors="replace")
        evidence = f"the vocabulary is over bytes, and has the added {some_tokens(garbled)}"
        harm = f"{quoted(garbled[0])} is decoded as {quoted(decoded)}"
        yield Problem(
            names.CONFIG, evidence, harm, "Leave such words to the merges, unless the model was trained with them"
        )


RULE = Rule(
    "an added token with an accent does not decode to its own text", "warning", find, order=53, concerns=MAY_GENERATE
)
