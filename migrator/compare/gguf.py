"""Compares a GGUF file with a tokenizer or with another GGUF file, in all that both can state."""

import dataclasses
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Any

from migrator.compare import compatibility, gguf_tokens
from migrator.compare.differences import Difference, Unequal
from migrator.compare.gguf_contents import Contents, contents_of
from migrator.compare.gguf_merges import both_have_merges, merge_rows
from migrator.formats.folder import Folder
from migrator.formats.gguf import keys
from migrator.formats.gguf.folder import GgufFolder
from migrator.formats.gguf.values import Type
from migrator.formats.sentencepiece_model import CONTROL
from migrator.formats.vocabulary import Vocabulary
from migrator.readers.llama_cpp.defaults import WORD_PIECE
from migrator.readers.llama_cpp.reader import GgufReading, read_gguf
from migrator.readers.reading import Reading
from migrator.readers.tokenizer import Tokenizer
from migrator.wording import quoted, some, some_tokens

# The rows of one aspect, on each side.
Sides = tuple[str, Mapping[Any, Any], Mapping[Any, Any]]
_READ_KEYS = {keys.TOKENS, keys.TYPES, keys.SCORES, keys.MERGES, keys.ADD_BOS, keys.ADD_EOS, *keys.ROLE_KEYS.values()}


def compare_with_gguf(first: Folder, second: Folder, compatible: bool = False) -> tuple[list[Difference], list[str]]:
    """The differences from `first` to `second`, either or both of them a GGUF file, and notes on what was left out."""
    if isinstance(first, GgufFolder) and isinstance(second, GgufFolder):
        old, new = read_gguf(first), read_gguf(second)
        if compatible:
            return compatibility.changed_ids(old, new)
        return _judged(_of_two_files(old, new)), ["not compared: the tensors, and keys that are not the tokenizer's"]
    is_reversed = isinstance(first, GgufFolder)
    folder, file = (second, first) if is_reversed else (first, second)
    assert isinstance(file, GgufFolder)
    gguf, tokenizer = read_gguf(file), Tokenizer.of(folder)
    automatic_ids = tokenizer.reading.automatic_ids if tokenizer.has_vocabulary else None
    contents = contents_of(tokenizer.tokens, tokenizer, automatic_ids)
    if compatible:
        readings = tokenizer.reading, _respelt(gguf, contents)
        return compatibility.changed_ids(*(reversed(readings) if is_reversed else readings))
    aspects = [*_of_contents(contents, gguf), ("merges", *merge_rows(contents.vocabulary, gguf))]
    return _judged(aspects, is_reversed), list(_notes(contents, gguf, tokenizer))


def differences_but_merges(contents: Contents, gguf: GgufReading) -> list[Difference]:
    return _judged(_of_contents(contents, gguf))


def _judged(aspects: Iterable[Sides], is_reversed: bool = False) -> list[Difference]:
    rows = Unequal()
    for aspect, old, new in aspects:
        rows.add(aspect, *((new, old) if is_reversed else (old, new)))
    return rows.differences()


def _sides(aspect: str, pairs: Mapping[Any, tuple[Any, Any]]) -> Sides:
    old, new = ({key: pair[side] for key, pair in pairs.items() if pair[side] is not None} for side in (0, 1))
    return aspect, old, new


def _named(text: str | None, token_id: int) -> str:
    return f"{quoted(text)} ({token_id})" if text else f"id {token_id}"


def _template_rows(templates: Mapping[str, str]) -> dict[str, str]:
    """Jinja drops one newline at the end."""
    return {
        "chat_template" if name == "default" else f"chat_template {quoted(name)}": text.removesuffix("\n")
        for name, text in templates.items()
    }


def _frame(before: tuple[int, ...], after: tuple[int, ...]) -> dict[str, str]:
    return {"automatic ids": " ".join(map(str, [*before, "TEXT", *after]))}


def _of_contents(contents: Contents, gguf: GgufReading) -> Iterator[Sides]:
    texts = gguf_tokens.wrong_texts(contents, gguf)
    yield _sides("meaning", texts)
    types = {
        f"type of {_named(contents.texts[i], i)}": (keys.type_name(wanted), keys.type_name(stated))
        for i, (wanted, stated) in gguf_tokens.wrong_types(contents, gguf).items()
        if i not in texts
    }
    yield _sides("type", types)
    scores = gguf_tokens.wrong_scores(contents, gguf)
    yield _sides("score", {f"score of {quoted(text)}": pair for text, pair in scores.items()})

    roles = {}
    for role, wanted in contents.role_ids.items():
        # llama.cpp acts on its default for bos and eos. For the others, a file without the key says nothing.
        used = gguf.role_id(role) if role in ("bos", "eos") else gguf.stated_role_ids.get(role, wanted)
        if used != wanted:
            roles[role] = (contents.texts[wanted], wanted), None if used is None else (gguf.text_of(used) or "", used)
    yield _sides("role", roles)

    stops = {i: ("a stop token", "no stop token") for i in contents.stop_ids if i not in gguf.stop_ids}
    if contents.has_all_stops:
        by_key = {gguf.role_id(role) for role in ("eos", "eot", "eom")} - gguf.stops_by_name
        unwanted = [i for i in gguf.stop_ids if i in by_key and i not in contents.stop_ids]
        stops |= dict.fromkeys(unwanted, ("no stop token", "a stop token"))
    yield _sides("stop", {_named(contents.texts.get(i), i): pair for i, pair in stops.items()})

    before, after = gguf.automatic_ids
    wanted_frame = _frame(contents.automatic.get("bos", before), contents.automatic.get("eos", after))
    yield "automatic ids", wanted_frame, _frame(before, after)
    yield "template", _template_rows(contents.templates), _template_rows(keys.templates_in(gguf.header))


def _notes(contents: Contents, gguf: GgufReading, tokenizer: Tokenizer) -> Iterator[str]:
    left_out = [f"how ordinary text is normalized and split, which {gguf.built_by} does in its own code"]
    if contents.vocabulary is None:
        left_out.append("the ordinary tokens, since the folder has no vocabulary")
    elif gguf.model != WORD_PIECE and not (
        both_have_merges(contents.vocabulary, gguf) or gguf_tokens.both_have_scores(contents, gguf)
    ):
        left_out.append("merges and scores, which only one side has")
    if tokenizer.tokens.unnumbered:
        left_out.append(f"{some_tokens(tokenizer.tokens.unnumbered)}, for which the folder has no id")
    if flagged := [t.content for t in contents.added.values() if t.lstrip or t.rstrip or t.single_word]:
        left_out.append(f"lstrip, rstrip and single_word, which GGUF cannot state, on {some_tokens(flagged)}")
    only_folder = [
        role
        for role in tokenizer.tokens.roles
        if keys.ROLE_ALIASES.get(role, role) not in gguf.stated_role_ids and role not in ("bos", "eos")
    ]
    only_file = [role for role in gguf.stated_role_ids if role not in contents.role_ids]
    for roles, side in ((only_folder, "the folder"), (only_file, "the GGUF file")):
        left_out += [f"the role of {some(roles)}, which only {side} states"] * bool(roles)
    yield from (f"not compared: {part}" for part in left_out)

    if extra := [gguf.vocabulary.texts[i] for i in gguf.stop_ids if i not in contents.stop_ids]:
        yield f"llama.cpp also stops at {some_tokens(extra)}"
    types = gguf.vocabulary.types
    plain = (i for i, token in contents.added.items() if not token.special and i < len(types))
    if hidden := [contents.texts[i] for i in plain if types[i] == CONTROL and CONTROL in contents.types[i]]:
        yield f"not special, but made control tokens by the converter for their look: {some_tokens(hidden)}"


def _respelt(gguf: GgufReading, contents: Contents) -> Reading:
    """With the folder's spelling for each token that is the same."""
    wrong = gguf_tokens.wrong_texts(contents, gguf)
    ids = {(text if i in wrong else contents.texts.get(i, text)): i for text, i in gguf.vocabulary.ids.items()}
    ids |= {text: i for i, text in contents.texts.items() if i not in wrong}
    table = {i: token for i, token in gguf.table.items() if i in wrong or i not in contents.texts}
    reading: Reading = gguf
    return dataclasses.replace(reading, vocabulary=Vocabulary(ids), table=table)


def _of_two_files(old: GgufReading, new: GgufReading) -> Iterator[Sides]:
    one, other = old.vocabulary, new.vocabulary
    yield _sides("meaning", _unequal_items(one.texts, other.texts))
    for aspect, lists in (("type", (one.types, other.types)), ("score", (one.score_list, other.score_list))):
        show = keys.type_name if aspect == "type" else repr
        items = _unequal_items(lists[0] or [], lists[1] or []).items()
        # An id that only one side has is a difference in meaning already.
        yield _sides(aspect, {f"{aspect} of id {i}": (show(a), show(b)) for i, (a, b) in items if None not in (a, b)})
    yield "merges", *merge_rows(one, new)
    before, after = _other_rows(old), _other_rows(new)
    yield from ((aspect, before[aspect], after[aspect]) for aspect in before)


def _unequal_items(old: Sequence[Any], new: Sequence[Any]) -> dict[int, tuple[Any, Any]]:
    return {index: pair for index, pair in enumerate(zip_longest(old, new)) if pair[0] != pair[1]}


def _other_rows(gguf: GgufReading) -> dict[str, Mapping[str, Any]]:
    values = gguf.header.values
    settings = {
        key: bytes(value.data).hex() if value.item_type is Type.ARRAY else value.decoded()
        for key, value in values.items()
        if key.startswith("tokenizer.") and key not in _READ_KEYS and not key.startswith(keys.TEMPLATE)
    }
    return {
        "role": {role: (gguf.vocabulary.texts[i], i) for role, i in gguf.role_ids.items()},
        "stop": {"stop ids": sorted(gguf.stop_ids)},
        "automatic ids": _frame(*gguf.automatic_ids),
        "template": _template_rows(keys.templates_in(gguf.header)),
        "setting": settings | {key: "present" for key in (keys.MERGES, keys.SCORES) if key in values},
    }
