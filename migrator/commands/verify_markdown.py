"""The differences between two tokenizers as release notes."""

import difflib
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

from migrator import markdown
from migrator.compare.differences import Difference
from migrator.compare.token_changes import TokenChanges
from migrator.formats import model_configs
from migrator.formats.chat_templates import by_name
from migrator.formats.folder import Folder
from migrator.formats.gguf.folder import GgufFolder
from migrator.preset.range_finding import fold
from migrator.readers.llama_cpp.tokenizer import tokenizer_of
from migrator.readers.reading import Reading
from migrator.wording import counted, quoted, visible

_MOST_LINES = 200
_SHORTEST_FOLDED_RUN = 3
_ABOUT_TOKENS = ("id", "vocabulary", "list", "matching")


def document(sections: list[str], unpaired: list[str]) -> str:
    blocks = sections + (["## Folders", _bullets(map(markdown.text, unpaired))] if unpaired else [])
    return "\n\n".join(blocks or ["## Tokenizer changes", "None: the tokenizers are equivalent."]) + "\n"


def section(old_folder: Folder, new_folder: Folder, differences: list[Difference], relative: str) -> str:
    old, new = (tokenizer_of(folder).reading for folder in (old_folder, new_folder))
    tokens = TokenChanges.between(old, new)
    parts = {
        "Added tokens": _added(tokens, new),
        "Renamed tokens": _renamed(tokens),
        "Moved tokens": _moved(tokens),
        "Removed tokens": _removed(tokens),
        "Roles": _roles(old, new),
        "Stop tokens": _stops(old_folder, new_folder, tokens),
        "Chat template": _templates(old, new),
    }
    parts["Other changes"] = _bullets(map(_worded, _untold(differences, tokens, parts, new)))
    title = f"## Tokenizer changes in {markdown.code(relative)}" if relative else "## Tokenizer changes"
    blocks = [title, _bullets([_stability(tokens), _embeddings(tokens, old_folder, new_folder)])]
    return "\n\n".join(blocks + [f"### {heading}\n\n{body}" for heading, body in parts.items() if body])


def _bullets(lines: Iterable[str]) -> str:
    found = list(lines)
    more = [f"and {len(found) - _MOST_LINES:,} more"] if len(found) > _MOST_LINES else []
    return "\n".join(f"- {line}" for line in found[:_MOST_LINES] + more)


def _stability(tokens: TokenChanges) -> str:
    if tokens.moved or tokens.removed:
        return f"**Not compatible:** {counted(tokens.broken, 'id')} of the earlier tokenizer changed meaning."
    if tokens.broken:
        return f"No id moves, but text that spells an old name ({counted(tokens.broken, 'token')}) must be updated."
    return "Every existing id keeps its meaning."


def _embeddings(tokens: TokenChanges, old: Folder, new: Folder) -> str:
    had, needs = (max(ids, default=-1) + 1 for ids in (tokens.before, tokens.after))
    rows = model_configs.embedding_rows(old)
    if needs <= max(had, rows or 0):
        spare = f": the model's {rows:,} rows have room for all {needs:,} ids" if rows and needs > had else ""
        return f"The embeddings need not grow{spare}."
    grow = f"**The embeddings must grow** from {rows or had:,} to {needs:,} rows"
    if (model_configs.embedding_rows(new) or 0) >= needs:
        return f"{grow}. The new `config.json` already has that size."
    return f"{grow}." if rows else f"{grow}, unless the model has spare rows."


def _runs(ids: Iterable[int], texts: dict[int, str], likeness: Callable[[int], object]) -> Iterator[range]:
    """Ids in a row that are alike, and whose texts differ only in a number that counts."""
    for _, group in groupby(enumerate(ids), lambda item: (item[1] - item[0], likeness(item[1]))):
        members = [token_id for _, token_id in group]
        first = members[0]
        for run in fold([texts[token_id] for token_id in members], _SHORTEST_FOLDED_RUN):
            yield range(first, first + len(run.texts))
            first += len(run.texts)


def _texts(run: range, texts: dict[int, str]) -> str:
    return " to ".join(markdown.code(texts[token_id]) for token_id in dict.fromkeys((run[0], run[-1])))


def _ids(run: range, shift: int = 0) -> str:
    return f"id {run[0] + shift}" if len(run) == 1 else f"ids {run[0] + shift}-{run[-1] + shift}"


def _added(tokens: TokenChanges, new: Reading) -> str:
    def flags(token_id: int) -> list[str]:
        return new.table[token_id].flags if token_id in new.table else []

    def line(run: range) -> str:
        details = [_ids(run), *([counted(len(run), "token")] if len(run) > 1 else []), *flags(run[0])]
        return f"{_texts(run, tokens.after)} ({', '.join(details)})"

    return _bullets(map(line, _runs(tokens.added, tokens.after, flags)))


def _renamed(tokens: TokenChanges) -> str:
    old_runs = {i: run.start for run in _runs(tokens.renamed, tokens.before, lambda _: None) for i in run}
    return _bullets(
        f"{_texts(run, tokens.before)} {'is' if len(run) == 1 else 'are'} now {_texts(run, tokens.after)} ({_ids(run)})"
        for run in _runs(tokens.renamed, tokens.after, old_runs.get)
    )


def _moved(tokens: TokenChanges) -> str:
    runs = _runs(tokens.moved, tokens.before, lambda token_id: tokens.moved[token_id] - token_id)
    return _bullets(
        f"{_texts(run, tokens.before)}: from {_ids(run)} to {_ids(run, tokens.moved[run[0]] - run[0])}" for run in runs
    )


def _removed(tokens: TokenChanges) -> str:
    runs = _runs(tokens.removed, tokens.before, lambda _: None)
    return _bullets(f"{_texts(run, tokens.before)} ({_ids(run)})" for run in runs)


def _numbered(text: str | None, token_id: int | None) -> str:
    words = [] if text is None else [markdown.code(text)]
    return " ".join(words + ([] if token_id is None else [f"(id {token_id})"])) or "none"


def _roles(old: Reading, new: Reading) -> str:
    def holder(reading: Reading, role: str) -> str:
        return _numbered(reading.roles.get(role), reading.role_id(role))

    return _bullets(
        f"{markdown.text(role)}: {holder(new, role)}, was {holder(old, role)}"
        for role in old.roles | new.roles
        if holder(old, role) != holder(new, role)
    )


def _stops(old: Folder, new: Folder, tokens: TokenChanges) -> str:
    before, after = model_configs.stop_ids(old), model_configs.stop_ids(new)
    if not after or isinstance(old, GgufFolder):
        return ""
    lines = [f"now stops at {_numbered(tokens.after.get(i), i)}" for i in after if i not in before]
    return _bullets(
        lines + [f"no longer stops at {_numbered(tokens.before.get(i), i)}" for i in before if i not in after]
    )


def _templates(old: Reading, new: Reading) -> str:
    before, after = (by_name(reading.settings.get("chat_template")) for reading in (old, new))
    blocks = []
    for name in before | after:
        was, now = (side[name].split("\n") if name in side else [] for side in (before, after))
        lines = list(difflib.unified_diff(was, now, f"{name} (before)", f"{name} (after)", lineterm=""))
        if body := "\n".join("\t".join(map(visible, line.split("\t"))) for line in lines):
            fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", body))])
            blocks.append(f"{fence}diff\n{body}\n{fence}")
    return "\n\n".join(blocks)


def _untold(
    differences: list[Difference], tokens: TokenChanges, parts: dict[str, str], new: Reading
) -> Iterator[Difference]:
    """The differences that no other section covers."""
    gone = [tokens.before[i] for i in (*tokens.renamed, *tokens.moved, *tokens.removed)]
    texts = {quoted(text) for text in (*gone, *(tokens.after[i] for i in (*tokens.added, *tokens.renamed)))}
    told = {"chat_template": parts["Chat template"], "stop ids": parts["Stop tokens"]}
    for difference in differences:
        if difference.aspect == "role":
            is_told = not difference.loaders or new.reader in difference.loaders
        elif difference.aspect in _ABOUT_TOKENS:
            is_told = difference.subject in texts or bool(texts and not difference.old)  # the count of further rows
        else:
            is_told = bool(told.get(difference.subject))
        if not is_told:
            yield difference


def _worded(difference: Difference) -> str:
    """A difference quotes tokens as a terminal would, and the rest of it may be anyone's text."""
    pieces = re.split(r"`([^`]+)`", str(difference))
    return "".join(markdown.code(piece) if index % 2 else _prose(piece) for index, piece in enumerate(pieces))


def _prose(text: str) -> str:
    """Without the escapes that mean nothing: of a colon before a space, and of an underscore inside a word."""
    return re.sub(r"\\(?=: )|(?<=[^\W_])\\(?=_[^\W_])", "", markdown.text(text))
