"""The output of `show --chat`."""

import os
import sys

import msgspec
import typer

from migrator.cli.printing import say, say_json
from migrator.commands.show_chat import ChatOverview, ChatSample, Piece
from migrator.wording import visible


def say_chat(overview: ChatOverview) -> None:
    for template, samples in overview.templates.items():
        prefix = "" if list(overview.templates) == ["default"] else f"{template}: "
        first_with: dict[tuple[str | None, str | None], str] = {}
        for sample in samples:
            earlier = first_with.setdefault((sample.text, sample.error), sample.name)
            heading = _styled(visible(f"# {prefix}{sample.name}"), bold=True)
            if sample.error:
                print(f"{heading}: raises ({visible(sample.error)})\n")
            elif earlier != sample.name:
                print(f"{heading}: prints the same as {earlier}\n")
            else:
                print(f"{heading}\n{_body(sample)}\n")
    for note in ("⟦token id⟧ marks an added token; the rest is ordinary text", *overview.notes):
        say(note, "note:", err=True)


def say_chat_json(overview: ChatOverview) -> None:
    say_json({"status": "ok"} | msgspec.to_builtins(overview))


def _body(sample: ChatSample) -> str:
    lines = ["".join(map(_shown, sample.pieces)).removesuffix("\n")]
    for start, end in sample.assistant_spans:
        lines.append(_styled(f"(assistant mask: {visible((sample.text or '')[start:end])})", dim=True))
    return "\n".join(lines)


def _shown(piece: Piece) -> str:
    if piece.is_token:
        number = "?" if piece.id is None else piece.id
        return _styled(f"⟦{visible(piece.text)} {number}⟧", bold=True)
    # A line break is spelt out as well, since one at the end of a prompt matters and could not be seen.
    return "\\n\n".join(map(visible, piece.text.split("\n")))


def _styled(text: str, bold: bool = False, dim: bool = False) -> str:
    if sys.stdout.isatty() and not os.environ.get("NO_COLOR"):
        return typer.style(text, bold=bold or None, dim=dim or None)
    return text
