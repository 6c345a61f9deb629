"""The tables of `show` and `list`."""

from collections.abc import Iterator, Sequence

from migrator.cli.terminal import say, say_json, say_paragraph, width_of
from migrator.commands.show import Overview
from migrator.formats import spelling
from migrator.wording import counted, visible

_WIDEST_COLUMN = 48


def _padded(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    cells = [list(map(visible, row)) for row in rows]
    widths = [min(max(map(width_of, column)), _WIDEST_COLUMN) for column in zip(*cells, strict=True)]
    for row in cells:
        yield "  ".join(cell + " " * (width - width_of(cell)) for cell, width in zip(row, widths, strict=True))


def say_table(rows: Sequence[Sequence[str]]) -> None:
    """Never wraps or cuts a cell, so that a token can be copied or searched for."""
    print("\n".join(line.rstrip() for line in _padded(rows)))


def say_listing(rows: Sequence[Sequence[str]]) -> None:
    """The last column is prose, and wraps."""
    for lead, row in zip(_padded([row[:-1] for row in rows]), rows, strict=True):
        say_paragraph(row[-1], f"{lead} ")


def _shown(text: str) -> str:
    return f'"{text}"' if text != text.strip() or not text else text


def say_overview(overview: Overview) -> None:
    tokens = overview.tokens
    if tokens.roles:
        roles = [
            (role, str(tokens.ids.get(text, "?")), _shown(text), overview.role_origins[role])
            for role, text in tokens.roles.items()
        ]
        say_table([("ROLE", "ID", "TOKEN", "FROM"), *roles])
        print()
    rows = [
        (row.ids, _shown(row.pattern), " ".join(row.roles), " ".join(row.flags), row.origin) for row in overview.rows
    ]
    say_table([("ID", "TOKEN", "ROLES", "FLAGS", "FROM"), *rows])
    length = "" if tokens.unnumbered or not tokens.length else f", {counted(tokens.length, 'id')} in all"
    total = counted(len(tokens.tokens), "added token") + length
    if overview.is_preset:  # its notes are whole sentences
        say(total, err=True)
        for note in overview.notes:
            say_paragraph(note, "note:", err=True)
    else:
        say_paragraph("; ".join([total, *overview.notes]), err=True)


def say_overview_json(overview: Overview) -> None:
    tokens, listed = overview.tokens, set(overview.tokens.listed)
    entries = [
        {
            "id": tokens.ids.get(text),
            **spelling.as_entry(tokens.tokens[text]),
            "listed": text in listed,
            "file": row.origin,
        }
        for row in overview.rows
        for text in row.texts
    ]
    roles = {
        role: {"content": text, "id": tokens.ids.get(text), "file": overview.role_origins[role]}
        for role, text in tokens.roles.items()
    }
    say_json({"path": overview.path, "status": "ok", "roles": roles, "tokens": entries, "notes": overview.notes})
