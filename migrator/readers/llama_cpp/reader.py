"""Follows the steps by which llama.cpp loads a vocabulary: `llama_vocab::impl::load`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from migrator.errors import FileError
from migrator.formats.chat_templates import inline_template
from migrator.formats.gguf import keys
from migrator.formats.gguf.folder import GgufFolder
from migrator.formats.gguf.header import Header, KeyChanges
from migrator.formats.sentencepiece_model import CONTROL, NORMAL, USER_DEFINED
from migrator.model import Token
from migrator.readers.llama_cpp import defaults
from migrator.readers.llama_cpp.vocabulary import MATCHED_TYPES, GgufVocabulary
from migrator.readers.post_processor import AutomaticIds
from migrator.readers.reading import Reading
from migrator.wording import quoted

LLAMA_CPP = "llama.cpp"


@dataclass(kw_only=True)
class GgufReading(Reading):
    """`table` is what llama.cpp matches whole, once it has overridden the types of the tokens that it knows."""

    header: Header
    vocabulary: GgufVocabulary
    # `tokenizer.ggml.model`: the kind of tokenizer, such as `llama` or `gpt2`.
    model: str
    # `tokenizer.ggml.pre`, where the model goes by it.
    pre_tokenizer: str
    # The ids in the file's role keys, even those that are out of range.
    stated_role_ids: dict[str, int]
    # The ids that llama.cpp uses, defaults included.
    role_ids: dict[str, int]
    stop_ids: list[int]
    # Those that end generation by their text alone.
    stops_by_name: set[int]

    def changed(self, changes: KeyChanges) -> "GgufReading":
        """The reading once the header has these changes."""
        keeps_vocabulary = changes.keys().isdisjoint([keys.TOKENS, keys.TYPES, keys.SCORES, keys.MERGES])
        header = self.header.changed(changes)
        vocabulary = self.vocabulary if keeps_vocabulary else GgufVocabulary(header, self.vocabulary.texts)
        return reading_of(header, vocabulary)

    def role_id(self, role: str) -> int | None:
        return self.role_ids.get(role)

    def text_of(self, token_id: int) -> str | None:
        texts = self.vocabulary.texts
        return texts[token_id] if 0 <= token_id < len(texts) else None


def read_gguf(folder: GgufFolder) -> GgufReading:
    header = folder.header
    return folder.remember(LLAMA_CPP, lambda: reading_of(header))


def reading_of(header: Header, vocabulary: GgufVocabulary | None = None) -> GgufReading:
    if keys.TOKENS not in header.values:
        kind = header.get("general.type", str, "model")
        hint = "" if kind == "model" else f"Its type is {quoted(kind)}; name the model's own file"
        raise FileError("this GGUF file holds no tokenizer", header.place, hint)
    vocabulary, model = vocabulary or GgufVocabulary(header), header.get(keys.MODEL, str, "")
    pre_tokenizer = header.get(keys.PRE_TOKENIZER, str, "") if model in defaults.BPE_MODELS else ""
    pre_tokenizer = "gemma4" if model == "gemma4" else pre_tokenizer
    usual = defaults.DEFAULTS.get(model, defaults.Defaults({}))

    stated = {role: header.get(key, int) for role, key in keys.role_keys(header).items() if key in header.values}
    assumed = dict(usual.role_ids)
    if pre_tokenizer in defaults.HAS_NO_DEFAULT_BOS:
        assumed.pop("bos", None)
    role_ids = {role: i for ids in (assumed, stated) for role, i in ids.items() if 0 <= i < len(vocabulary.texts)}

    types, stops_by_name, non_stops = _by_name(vocabulary, role_ids)
    stop_ids = [*(role_ids[role] for role in defaults.STOP_ROLES if role in role_ids), *sorted(stops_by_name)]
    table = table_of(vocabulary.texts, types, (i for i in sorted(types) if types[i] in MATCHED_TYPES))
    templates = keys.templates_in(header)
    return GgufReading(
        reader=LLAMA_CPP,
        built_by=f"{LLAMA_CPP} ({' '.join(filter(None, [model, pre_tokenizer]))})",
        in_rust=False,
        # A default that falls on an ordinary token is an accident, not a role.
        roles={role: vocabulary.texts[i] for role, i in role_ids.items() if i in table or stated.get(role) == i},
        listed=(),
        table=table,
        matching_quirks={},
        settings={"chat_template": inline_template(templates)} if templates else {},
        automatic_ids=_automatic_ids(header, model, pre_tokenizer, usual, role_ids),
        pipeline=None,
        vocabulary=vocabulary,
        verified=True,
        header=header,
        model=model,
        pre_tokenizer=pre_tokenizer,
        stated_role_ids=stated,
        role_ids=role_ids,
        stop_ids=[token_id for token_id in dict.fromkeys(stop_ids) if token_id not in non_stops],
        stops_by_name=stops_by_name - non_stops,
    )


def table_of(texts: list[str], types: Mapping[int, int] | list[int], ids: Iterable[int]) -> dict[int, Token]:
    return {i: Token(texts[i], special=types[i] != USER_DEFINED) for i in ids if texts[i]}


def _by_name(vocabulary: GgufVocabulary, role_ids: Mapping[str, int]) -> tuple[dict[int, int], set[int], set[int]]:
    """The types of the added and well-known tokens, the ids that stop by name, and those that never stop."""
    ids = vocabulary.known_ids

    def named(texts: Iterable[str]) -> list[int]:
        return [ids[text] for text in texts if text in ids]

    types = {token_id: vocabulary.types[token_id] for token_id in vocabulary.added}
    stops = set(named(defaults.STOP_NAMES))
    types |= dict.fromkeys(stops, CONTROL)
    for role, texts in defaults.ROLE_NAMES.items():
        # Of several, llama.cpp takes whichever its hash table gives first, so none can be counted on.
        if role not in role_ids and len(found := named(texts)) == 1:
            types[found[0]] = CONTROL
            stops.update(found if role in defaults.STOP_ROLES else ())
    types |= dict.fromkeys(named(defaults.PRINTED_NAMES), USER_DEFINED)

    exempt: dict[int, int] = {}
    if named(["<|call|>", "<|calls|>"]) and named(["<|return|>", "<|flush|>"]):
        exempt |= dict.fromkeys(named(["<|end|>"]), USER_DEFINED)
    if named(defaults.NO_STOP_AT_S_NAMES):
        exempt |= dict.fromkeys(named(["</s>"]), NORMAL)
    return types | exempt, stops, set(exempt)


def _automatic_ids(
    header: Header, model: str, pre_tokenizer: str, usual: defaults.Defaults, role_ids: Mapping[str, int]
) -> AutomaticIds:
    def side(role: str, is_added: bool) -> tuple[int, ...]:
        return (role_ids[role],) if is_added and role in role_ids else ()

    if model == defaults.WORD_PIECE:
        return AutomaticIds(side("bos", True), side("sep", True))
    adds_bos = header.get(keys.ADD_BOS, bool, usual.adds_bos or pre_tokenizer in defaults.ADDS_BOS_BY_DEFAULT)
    adds_eos = header.get(keys.ADD_EOS, bool, usual.adds_eos)
    return AutomaticIds(side("bos", adds_bos or pre_tokenizer in defaults.ALWAYS_ADDS_BOS), side("eos", adds_eos))
