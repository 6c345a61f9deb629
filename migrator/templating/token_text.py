"""Replaces tokens in a chat template, a regular expression or plain text, so that the new text is still only text."""

import re
from collections.abc import Callable, Iterable, Mapping

_STRING = r"""(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")"""
_CODE = re.compile(rf"""(\{{#.*?#\}}|\{{[{{%](?:{_STRING}|[^'"])*?[%}}]\}})""", re.DOTALL)
# An escape, a set of characters, the opening of a group, or one character.
_PATTERN_PIECE = re.compile(r"\\.|\[(?:[^\]\\]|\\.)+\]|\(\?(?:P<\w+>|<?[=!]|:)|.", re.DOTALL)
_NO_LETTER = "\0"


def any_of(texts: Iterable[str]) -> re.Pattern[str]:
    """Matches as tokenizers do: the longest at each place."""
    return re.compile("|".join(map(re.escape, sorted(texts, key=len, reverse=True))) or "(?!)")


def _in_string(text: str, quote: str) -> str:
    return text.replace("\\", "\\\\").replace(quote, f"\\{quote}").replace("\n", "\\n").replace("\r", "\\r")


def _as_output(text: str) -> str:
    # Beside a tag, Jinja trims spaces and would read a brace as the start of another.
    is_inert = not re.search(r"[{}\r\n]|^[\s%#]|\s$", text)
    return text if is_inert else '{{ "' + _in_string(text, '"') + '" }}'


def renamed(template: str, pairs: Mapping[str, str], tokens: Iterable[str]) -> str:
    """`tokens` are all the added tokens: one that merely holds an old name is left alone."""
    pairs = {
        old: new
        for old, new in pairs.items()
        if any(form in template for form in (old, _in_string(old, "'"), _in_string(old, '"')))
    }
    if not pairs:
        return template
    longer = _longer(pairs, tokens)

    def replace(text: str, old_form: Callable[[str], str], new_form: Callable[[str], str]) -> str:
        forms = {form: form for token in longer for form in (token, old_form(token))}
        forms |= {form: new_form(new) for old, new in pairs.items() for form in (old, old_form(old))}
        return any_of(forms).sub(lambda match: forms[match[0]], text)

    def in_literal(match: re.Match[str]) -> str:
        quote = match[0][0]
        return quote + replace(match[0][1:-1], *[lambda text: _in_string(text, quote)] * 2) + quote

    parts = _CODE.split(template)
    for index, part in enumerate(parts):
        if part.startswith("{#") and index % 2:
            parts[index] = replace(part, str, lambda text: text.replace("#}", "# }"))
        else:
            parts[index] = (
                re.sub(_STRING, in_literal, part, flags=re.DOTALL) if index % 2 else replace(part, str, _as_output)
            )
    return "".join(parts)


def _longer(pairs: Mapping[str, str], tokens: Iterable[str]) -> list[str]:
    return [text for text in tokens if text not in pairs and any(old in text for old in pairs)]


def renamed_in_text(text: str, pairs: Mapping[str, str], tokens: Iterable[str]) -> str:
    pairs = {old: new for old, new in pairs.items() if old in text}
    if not pairs:
        return text
    return any_of([*pairs, *_longer(pairs, tokens)]).sub(lambda match: pairs.get(match[0], match[0]), text)


def renamed_in_pattern(pattern: str, pairs: Mapping[str, str], tokens: Iterable[str]) -> str:
    """In a regular expression, which may escape any of a token's punctuation."""
    pieces = _PATTERN_PIECE.findall(pattern)
    letters = "".join(map(_literal, pieces))
    present = {old: new for old, new in pairs.items() if old in letters}
    for match in reversed(list(any_of([*present, *_longer(present, tokens)]).finditer(letters))):
        if match[0] in present:
            pieces[match.start() : match.end()] = [re.escape(present[match[0]])]
    return "".join(pieces)


def pattern_literals(pattern: str) -> list[str]:
    """The runs of plain text in a regular expression."""
    return "".join(map(_literal, _PATTERN_PIECE.findall(pattern))).split(_NO_LETTER)


def _literal(piece: str) -> str:
    """The one character that a piece of a regular expression matches, if it is one."""
    if len(piece) == 1:
        return _NO_LETTER if piece in ".^$*+?()|" else piece
    if piece[0] == "\\":
        return {"n": "\n", "t": "\t", "r": "\r"}.get(piece[1], _NO_LETTER if piece[1].isalnum() else piece[1])
    inside = piece[1:-1].removeprefix("\\")
    return inside if piece[0] == "[" and len(inside) == 1 and not inside.isalnum() else _NO_LETTER


def holds(text: str, token: str, tokens: Iterable[str]) -> bool:
    """Whether `token` is in the text, other than as part of a longer one of `tokens`."""
    return token in text and token in any_of([token, *_longer({token: token}, tokens)]).findall(text)
