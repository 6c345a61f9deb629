"""The output of `show --chat`."""

import msgspec

from migrator.cli.terminal import coloured, say, say_heading, say_json, say_styled
from migrator.commands.show_chat import ChatOverview, ChatSample, Piece
from migrator.wording import visible


def say_chat(overview: ChatOverview) -> None:
    for template, samples in overview.templates.items():
        prefix = "" if list(overview.templates) == ["default"] else f"{template}: "
        first_with: dict[tuple[str | None, str | None], str] = {}
        for sample in samples:
            earlier = first_with.setdefault((sample.text, sample.error), sample.name)
            heading = f"# {prefix}{sample.name}"
            if sample.error:
                say_heading(f"{heading}: raises ({sample.error})")
            elif earlier != sample.name:
                say_heading(f"{heading}: prints the same as {earlier}")
            else:
                say_heading(heading)
                _say_rendering(sample)
            say()
    for note in ("⟦token id⟧ marks an added token; the rest is ordinary text", *overview.notes):
        say(note, "note:", err=True)


def say_chat_json(overview: ChatOverview) -> None:
    say_json({"status": "ok"} | msgspec.to_builtins(overview))


def _say_rendering(sample: ChatSample) -> None:
    say_styled("".join(map(_shown, sample.pieces)).removesuffix("\n"))
    for start, end in sample.assistant_spans:
        say(f"(assistant mask: {(sample.text or '')[start:end]})")


def _shown(piece: Piece) -> str:
    if piece.is_token:
        number = "?" if piece.id is None else piece.id
        return coloured(f"⟦{visible(piece.text)} {number}⟧")
    # A line break is spelt out as well, since one at the end of a prompt matters and could not be seen.
    return "\\n\n".join(map(visible, piece.text.split("\n")))
