"""How tokens and lists read in a message."""

from collections.abc import Iterable


def visible(text: str) -> str:
    """`text` with control and invisible characters spelt out, so that it cannot drive a terminal."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in text)


def quoted(text: str) -> str:
    return f"`{visible(text if len(text) <= 80 else text[:77] + '...')}`"


def some(items: Iterable[str], most: int = 5) -> str:
    """A list in prose, cut short after `most` items."""
    words = list(items)
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def some_tokens(texts: Iterable[str]) -> str:
    return some(map(quoted, texts), most=4)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
