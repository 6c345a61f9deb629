"""Differences between two sets of rows, judged by deepdiff and told in a user's words."""

import json
from collections.abc import Callable, Container, Iterable, Mapping
from typing import Any, NamedTuple, TypeVar

from migrator.wording import quoted, some, visible

# {aspect: {key: value}}. A key that one side lacks is left out on that side.
Rows = dict[str, dict[Any, Any]]

T = TypeVar("T")

_MOST_JUDGED = 200


class Difference(NamedTuple):
    aspect: str
    subject: str
    old: str
    new: str
    loaders: tuple[str, ...] = ()

    def __str__(self) -> str:
        where = f" (in {some(self.loaders)})" if self.loaders else ""
        change = f"{self.old} became {self.new}" if self.old else self.new
        return f"{self.subject}: {change}{where}"


class Unequal:
    """The rows that are not plainly equal. Dropping the others first spares deepdiff a second on large tables."""

    def __init__(self) -> None:
        self.old: Rows = {}
        self.new: Rows = {}

    def __bool__(self) -> bool:
        return bool(self.old)

    def add(self, aspect: str, old: Mapping[Any, Any], new: Mapping[Any, Any]) -> None:
        if old == new:
            return
        # NaN equals nothing, not even itself, so it is told by its spelling.
        same = {
            key for key, value in old.items() if key in new and (value == new[key] or repr(value) == repr(new[key]))
        }
        self._extend(aspect, *({key: value for key, value in side.items() if key not in same} for side in (old, new)))

    def _extend(self, aspect: str, old: Mapping[Any, Any], new: Mapping[Any, Any]) -> None:
        if old or new:
            self.old.setdefault(aspect, {}).update(old)
            self.new.setdefault(aspect, {}).update(new)

    def without(self, aspects: Iterable[str]) -> "Unequal":
        for aspect in aspects:
            self.old.pop(aspect, None)
            self.new.pop(aspect, None)
        return self

    def split_off(self, aspect: str, keys: Container[Any] | None, into: "Unequal") -> None:
        """Moves these rows, or all of the aspect's, to another table."""
        if aspect not in self.old:
            return
        old, new = (_taken(side[aspect], keys) for side in (self.old, self.new))
        into._extend(aspect, old, new)
        if not (self.old[aspect] or self.new[aspect]):
            self.without([aspect])

    def drop(self, aspect: str, is_same: Callable[[Any, Any], bool]) -> None:
        """Drops the rows whose old and new value count as the same."""
        old, new = self.old.get(aspect, {}), self.new.get(aspect, {})
        self.split_off(aspect, {key for key in old if key in new and is_same(old[key], new[key])}, Unequal())

    def keys(self, aspect: str) -> list[Any]:
        return list(self.old.get(aspect, {}) | self.new.get(aspect, {}))

    def differences(self) -> list[Difference]:
        if not self:
            return []
        from deepdiff import DeepDiff

        found = []
        for aspect in self.old:
            old, new, keys = self.old[aspect], self.new[aspect], self.keys(aspect)
            rows = [(old.get(key), new.get(key)) for key in keys[:_MOST_JUDGED]]
            one, other = (dict(enumerate(side)) for side in zip(*rows, strict=True))
            verdict = DeepDiff(
                one,
                other,
                view="tree",
                threshold_to_diff_deeper=0,
                ignore_nan_inequality=True,
                ignore_private_variables=False,
            )
            found += [_worded(aspect, keys[row], *rows[row]) for row in sorted(verdict.affected_root_keys)]
            if len(keys) > _MOST_JUDGED:
                found.append(Difference(aspect, aspect, "", f"{len(keys) - _MOST_JUDGED:,} more rows differ"))
        return found


def _taken(rows: dict[Any, Any], keys: Container[Any] | None) -> dict[Any, Any]:
    return {key: rows.pop(key) for key in list(rows) if keys is None or key in keys}


def _shown(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=repr)
    return visible(text if len(text) <= 160 else f"{text[:157]}...")


def _excerpts(old: str, new: str) -> tuple[str, str]:
    """Two long texts, from just before where they part."""
    same = next(
        (i for i, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]), min(len(old), len(new))
    )
    start = max(0, same - 20)
    return ("..." * bool(start) + old[start:], "..." * bool(start) + new[start:])


def _numbered(text: str, token_id: int | None) -> str:
    return quoted(text) if token_id is None else f"{quoted(text)} ({token_id})"


def _worded(aspect: str, key: Any, old: Any, new: Any) -> Difference:
    def told(subject: str, word: Any, absent: str) -> Difference:
        return Difference(aspect, subject, *(absent if value is None else word(value) for value in (old, new)))  # type: ignore[arg-type]

    match aspect:
        case "role":
            return told(visible(key), lambda role: _numbered(*role), "none")
        case "vocabulary" if isinstance(key, int):
            return told(f"id {key}", lambda text: f"a second {quoted(text)}", "not a repeat")
        case "id" if key is None:
            return told("order of the added tokens", lambda texts: ", ".join(map(quoted, texts)), "")
        case "id" | "vocabulary":
            return told(quoted(key), "id {}".format, "no token" if aspect == "vocabulary" else "no added token")
        case "flags":
            changed = sorted({*(old or ())} ^ {*(new or ())})
            before, after = (", ".join(f"{flag}={flag in (side or ())}" for flag in changed) for side in (old, new))
            return Difference(aspect, quoted(key), before, after)
        case "meaning":
            return told(f"id {key}", quoted, "nothing")
        case "matching":
            return told(quoted(key), str, "matched as its flags say")
        case "list" if key is not None:
            return told(quoted(key), lambda _: "listed as special", "not listed")
        case "list":
            return told("order of the special list", lambda texts: ", ".join(map(quoted, texts)), "")
        case "encoding" | "decoding":
            return told(f"{aspect} of {quoted(key)}", _shown, "none")
    if isinstance(old, str) and isinstance(new, str) and max(len(old), len(new)) > 160:
        old, new = _excerpts(old, new)
    if isinstance(old, str) != isinstance(new, str) and _shown(old) == _shown(new):  # such as 64 and "64"
        old, new = (json.dumps(value) if isinstance(value, str) else value for value in (old, new))
    return told(visible(str(key)), _shown, "unset")


def parting(old: list[T], new: list[T]) -> tuple[list[T], list[T]]:
    """A few items of two orders of the same items, from where they part."""
    first = next((i for i, pair in enumerate(zip(old, new, strict=True)) if pair[0] != pair[1]), len(old))
    return old[first : first + 3], new[first : first + 3]


def merged(by_loader: Mapping[str, Iterable[Difference]]) -> list[Difference]:
    """Each difference once. It names its loaders, unless all of them see it."""
    seen: dict[Difference, list[str]] = {}
    for loader, differences in by_loader.items():
        for difference in differences:
            seen.setdefault(difference, []).append(loader)
    return [d._replace(loaders=() if len(names) == len(by_loader) else tuple(names)) for d, names in seen.items()]
