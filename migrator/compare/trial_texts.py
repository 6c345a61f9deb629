"""The texts on which two pipelines are tried. The plainest come first, since the first that differs is the example."""

from collections.abc import Iterable, Iterator
from itertools import chain

from migrator.model import Token

PLAIN = (
    "Hello world",
    "Hello, World! It's 2024.",
    " a b ",
    "a  b",
    "a   b    c",
    "  a",
    "a\nb",
    "a\n\nb\n",
    "a\tb",
    "a \n b\r\nc",
    "",
    " ",
    "\n",
    "I'M sure they'Ve said we'll",
    "12 345 6789 1234567890",
    "1,000, 2.5%, x1y22 3rd",
    "café naïve Ångström",
    "cafe\u0301 n\u0303",
    "\uff21\uff22\uff43 \ufb01 \u00b2 \u00bd \u2026 \u2122",
    "``quoted'' \u201cquoted\u201d \u2018x\u2019 a\u2013b",
    "def f(x):\n    return x[0]**2  # y\n\tpass",
    "snake_case camelCase HTTPServer a.b->c",
    "https://a.example/b?c=d&e=%20 a@b.example",
    "!!! ?! ... ---\n\n/// (a) {b}",
    "你好，世界。 中文abc123",
    "こんにちは、カタカナ \uff76\uff9e 漢字",
    "안녕하세요 \u1112\u1161\u11ab",
    "Привет, МИР ёй",
    "ΟΔΟΣ οδός \u0130\u0131 ß \u1e9e",
    "مَرحبا بالعالم \u0661\u0662\u0663",
    "שָׁלוֹם עולם",
    "नमस्ते दुनिया क्षत्रिय",
    "สวัสดีครับ น้ำ",
    "Tiếng Việt được",
    "🙂 👍🏽 👩\u200d💻 ❤\ufe0f",
    "a\u00a0b\u2003c\u3000d\u200be\u00adf\ufeffg",
    "a\x00b\x07c\x7fd\x85e\u2028f\ufffdg",
    "\u2581a b\u2581 \u0120c ##d",
    "\U00020000\U00020001 \ue000\ue001 \U0001d400",
    "x" * 120,
)
# Where normalizers differ from one another: Latin, Greek and Cyrillic, marks, punctuation, symbols and wide forms.
_SWEPT = ((0, 0x530), (0x1E00, 0x2190), (0x2460, 0x2500), (0x3000, 0x3100), (0xFB00, 0xFB50), (0xFF00, 0xFFF0))
_MOST_ALIKE = 6


def around(tokens: Iterable[Token]) -> Iterator[str]:
    """Texts that show how tokens split, strip and normalize. Of those that look and act alike, a few stand for all."""
    seen: dict[object, int] = {}
    for token in tokens:
        text = token.content
        kind = (
            *token.flags,
            text == text.lower(),
            text.isascii(),
            text[:1].isalnum(),
            text[-1:].isalnum(),
            " " in text,
        )
        seen[kind] = seen.get(kind, 0) + 1
        if seen[kind] <= _MOST_ALIKE:
            yield from beside(text)


def beside(text: str) -> tuple[str, ...]:
    return text, f"a {text} b", f"a{text}b", f"{text}  a {text.upper()} {text.lower()}", f"\n{text}\n{text}{text} "


def every_character() -> Iterator[str]:
    characters = list(map(chr, chain.from_iterable(range(*bounds) for bounds in _SWEPT)))
    return ("a ".join(characters[at : at + 8]) for at in range(0, len(characters), 8))
