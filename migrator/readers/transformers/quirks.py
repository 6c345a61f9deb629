"""What particular classes do to the token list, the token table and the vocabulary."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from migrator import limits
from migrator.formats import spelling
from migrator.formats.jsontext import Json
from migrator.formats.names import EXTRA, LIST, ROLE_KEYS
from migrator.formats.vocabulary import Vocabulary
from migrator.model import Token
from migrator.readers.failures import Cause, LoadFailure
from migrator.readers.transformers.arguments import text
from migrator.readers.transformers.backends import PythonTable, RustTable, promoted
from migrator.readers.transformers.classes import TokenizerClass
from migrator.readers.transformers.declared import Declared, texts
from migrator.readers.transformers.versions import (
    Loader,
)

_NOT_USED = ["<s>NOTUSED", "</s>NOTUSED", "<unk>NOTUSED"]
_IN_WHISPER = re.compile(r"<\|(startoftranscript|startofprev|notimestamps|translate|transcribe|[a-z]{2}|haw|yue)\|>")
_FAIRSEQ = ["<s>", "<pad>", "</s>", "<unk>"]


def _sentinel_count(values: Json, cls: TokenizerClass) -> int:
    count = values.get("extra_ids", cls.defaults.get("extra_ids", 0))
    if type(count) is not int or not 0 <= count <= 100_000:
        raise LoadFailure(Cause.BAD_SETTING, "`extra_ids` is not a count of tokens", key="extra_ids")
    return count


def _sentinels(count: int) -> list[str]:
    return [f"<extra_id_{number}>" for number in range(count)]


def _listed_sentinels(values: Json) -> int:
    return len([item for item in values.get(LIST) or () if "<extra_id_" in str(item)])


def _t5_list(values: Json, cls: TokenizerClass, loader: Loader) -> list[Any]:
    count, listed = _sentinel_count(values, cls), _listed_sentinels(values)
    if listed and count and listed != count:
        raise LoadFailure(
            Cause.BAD_SETTING, f"`extra_ids` is {count} but {listed} sentinels are listed", key="extra_ids"
        )
    return [*(values.get(LIST) or ()), *(() if listed else _sentinels(count))]


def _byt5_list(values: Json, cls: TokenizerClass, loader: Loader) -> list[Any]:
    return _sentinels(_sentinel_count(values, cls)) if values.get(LIST) is None else list(values[LIST])


def _languages_first(values: Json, cls: TokenizerClass, loader: Loader) -> list[Any]:
    languages = cls.languages.split()
    return languages + [item for item in values.get(LIST) or () if item not in languages]


def _languages_last(values: Json, cls: TokenizerClass, loader: Loader) -> list[Any]:
    listed = values.get(LIST) or []
    return listed + [code for code in cls.languages.split() if code not in listed]


def _nllb_list(values: Json, cls: TokenizerClass, loader: Loader) -> Any:
    if loader.generation == 4:
        return cls.languages.split() if values.get(LIST) is None else values[LIST]
    options = [values.get(LIST), values.pop(EXTRA, None)]
    chosen = [
        option for option in (options[::-1] if loader.separates_list_from_roles else options) if option is not None
    ]
    return chosen[0] if chosen else cls.languages.split()


def _code_llama_list(values: Json, cls: TokenizerClass, loader: Loader) -> list[Any]:
    usual = {"prefix": "▁<PRE>", "middle": "▁<MID>", "suffix": "▁<SUF>", "eot": "▁<EOT>"}
    if loader.generation == 5:
        usual["fill"] = "<FILL_ME>"
    markers = [values.get(f"{role}_token", default) for role, default in usual.items()]
    return [*(values.get(LIST) or ()), *(marker for marker in markers if marker is not None)]


def _default_in_5(default: list[str]) -> Callable[[Json, TokenizerClass, Loader], Any]:
    return lambda values, _, loader: (
        default if loader.generation == 5 and values.get(LIST) is None else values.get(LIST)
    )


_LISTS: dict[str, Callable[[Json, TokenizerClass, Loader], Any]] = {
    "T5Tokenizer": _t5_list,
    "ByT5Tokenizer": _byt5_list,
    "MBartTokenizer": _languages_first,
    "MBart50Tokenizer": _languages_last,
    "NllbTokenizer": _nllb_list,
    "CodeLlamaTokenizer": _code_llama_list,
    "CamembertTokenizer": _default_in_5(_NOT_USED),
    "XLNetTokenizer": _default_in_5(["<eop>", "<eod>"]),
}


def is_modelled(cls: TokenizerClass) -> bool:
    return not cls.edits_tokens or cls.name in (*_LISTS, "Qwen2Tokenizer", "Wav2Vec2CTCTokenizer")


def with_class_list(values: Json, cls: TokenizerClass, loader: Loader) -> Json:
    if cls.name not in _LISTS:
        return values
    values = dict(values)
    values[LIST] = _LISTS[cls.name](values, cls, loader)
    return values


def pieces_in_id_order(pieces: list[str], values: Json, cls: TokenizerClass, loader: Loader) -> list[str]:
    """A SentencePiece index is not always the token's id: some classes put tokens before and after the pieces."""

    def role(default: str, key: str) -> str:
        return (spelling.text_of(values.get(key)) if loader.generation == 5 else None) or default

    first = "cls_token" if cls.name == "MBart50Tokenizer" else "bos_token"
    fairseq = list(map(role, _FAIRSEQ, (first, "pad_token", "eos_token", "unk_token")))
    mask = role("<mask>", "mask_token")
    match cls.name:
        case "T5Tokenizer" if cls.rust:
            return pieces + _sentinels(_sentinel_count(values, cls))[::-1]
        case "XLMRobertaTokenizer" | "MBartTokenizer" | "MBart50Tokenizer":
            return [*fairseq, *pieces[3:], *cls.languages.split(), mask]
        case "NllbTokenizer":
            return fairseq + pieces[3:]
        case "GemmaTokenizer" if cls.rust and loader.generation == 4:
            return [
                *(spelling.text_of(values.get(f"{role}_token")) or "" for role in ("pad", "eos", "bos")),
                *pieces[3:],
            ]
        case "CamembertTokenizer":
            head = [_NOT_USED[0], fairseq[1], _NOT_USED[1], fairseq[3], _NOT_USED[2]]
            return [*head, *pieces[1:], *([mask] if cls.rust else [])]
    return pieces


def python_entries(
    table: dict[int, Token], given: Json, values: Json, cls: TokenizerClass, vocabulary: Vocabulary
) -> dict[int, Token]:
    """The table that a Python class starts from. `given` is `values` before the class's own list was applied."""

    def role(key: str) -> Token:
        value = values.get(key)
        if not isinstance(value, Token):
            return Token(str(value))
        # The base class goes on to make this very object special, unless an earlier role has its text.
        first = next(other for other in map(values.get, ROLE_KEYS) if other and text(other) == value.content)
        return promoted(value) if first is value else value

    match cls.name:
        case "T5Tokenizer":
            count = _sentinel_count(values, cls)
            known = count if given.get(LIST) is None else _listed_sentinels(given)
            highest = vocabulary.size - 1 + count
            return {
                highest - i: Token(name, lstrip=True, rstrip=True) for i, name in enumerate(_sentinels(known))
            } | table
        case "NllbTokenizer":
            return dict(enumerate(map(role, ("bos_token", "pad_token", "eos_token", "unk_token")))) | table
        case "CamembertTokenizer":
            unused = list(map(Token, _NOT_USED))
            fixed = dict(enumerate([unused[0], role("pad_token"), unused[1], role("unk_token"), unused[2]]))
            return fixed | table | fixed
    return table


def finish(table: RustTable | PythonTable, declared: Declared, cls: TokenizerClass, loader: Loader) -> None:
    """What a constructor does after its base class has filled the table."""
    match cls.name:
        case "Wav2Vec2CTCTokenizer":
            long = (content for content in table.vocabulary.ids if len(content) > 1)
            table.add([Token(content, lstrip=True, rstrip=True, special=False) for content in long])
        case "MarianTokenizer":
            for key in ("unk_token", "pad_token") if loader.generation == 4 else ("unk_token",):
                if (
                    key in declared.roles
                    and table.vocabulary.id_of(text(declared.roles[key])) is None
                    and table.vocabulary.size <= limits.HIGHEST_ID
                ):
                    raise LoadFailure(Cause.BAD_SETTING, f"{cls.name} needs `{key}` to be in its vocabulary", key=key)
        case "Qwen2Tokenizer" if loader.generation == 5:
            table.add(list(map(Token, texts(declared.in_order(loader)))))
        case "CohereTokenizer" if loader.generation == 5:
            spelt = declared.in_order(loader)
            table.add([Token(value) if isinstance(value, str) else promoted(value) for value in spelt])
        case "MBart50Tokenizer" if loader.generation == 5:
            declared.listed.extend(cls.languages.split())


def settings_for_list(cls: TokenizerClass, old: Iterable[str], new: Iterable[str]) -> Json:
    """T5 refuses a list whose sentinels are not as many as `extra_ids`."""
    before, after = (_listed_sentinels({LIST: listed}) for listed in (old, new))
    return {"extra_ids": after} if "extra_ids" in cls.defaults and before != after else {}


def counts_from_last_listed(cls: TokenizerClass) -> bool:
    """Whisper takes the id after its last listed token for the first timestamp."""
    return cls.name == "WhisperTokenizer"


def looks_up_by_name(cls: TokenizerClass, text: str) -> bool:
    """Whether the class's code spells this token out, so that under another name it would not be found."""
    if cls.name == "WhisperTokenizer":
        return _IN_WHISPER.fullmatch(text) is not None
    return text in cls.languages.split()
