"""What comes of rendering a template once."""

from typing import Literal, NamedTuple


class Rendering(NamedTuple):
    text: str
    # The (start, end) of each `{% generation %}` block, from which transformers makes the assistant mask.
    assistant_spans: list[tuple[int, int]]


class Failure(NamedTuple):
    """A `refusal` is the template's own `raise_exception`; a `crash` is any other error while it runs."""

    kind: Literal["syntax", "refusal", "crash"]
    message: str
    line: int

    def __str__(self) -> str:
        return f"line {self.line}: {self.message}"
