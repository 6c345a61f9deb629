"""Python classes that split text with a SentencePiece model, and number the pieces in a way of their own.

In transformers 5 their base class enters special tokens under the model's own ids, and they mend the table afterwards.
"""

from migrator.errors import FileError
from migrator.formats.folder import File, Folder
from migrator.formats.jsontext import Json, with_plain_line_ends
from migrator.formats.names import LIST, PROPHETNET
from migrator.formats.vocabulary import Vocabulary
from migrator.model import Token
from migrator.readers.failures import Cause, LoadFailure
from migrator.readers.transformers.backends import PythonTable
from migrator.readers.transformers.classes import TokenizerClass
from migrator.readers.transformers.declared import Declared, texts
from migrator.readers.transformers.families.fairseq import shifted
from migrator.readers.transformers.families.family import Call, Family, Table
from migrator.readers.transformers.families.python_only import numbered
from migrator.readers.transformers.pieces import PieceLayout, PieceVocabulary

_PIECES = "sentencepiece.bpe.model"
_FAIRSEQ_FIRST = ("<s>", "<pad>", "</s>", "<unk>")
_LANGUAGES = {
    "base": ("__java__", "__python__", "__en_XX__"),
    "multi": ("__java__", "__python__", "__en_XX__", "__javascript__", "__php__", "__ruby__", "__go__"),
}


def _languages(call: Call) -> tuple[str, ...]:
    if (found := _LANGUAGES.get(str(call.get("language_codes")))) is None:
        raise LoadFailure(Cause.BAD_SETTING, "`language_codes` must be base or multi", key="language_codes")
    return found


def _source_language(call: Call) -> str | None:
    language = call.get("src_lang")
    if language is None:
        return "__en_XX__" if call.get("language_codes") == "multi" else None
    for spelling in (language, f"__{language}__"):
        if spelling in _languages(call):
            return str(spelling)
    raise LoadFailure(Cause.BAD_SETTING, f"`src_lang` is none that {call.cls.name} knows", key="src_lang")


class PLBart(Family):
    classes = "PLBart"
    own_behaviour = "source and target languages"

    def arguments(self, call: Call) -> Json:
        languages = _languages(call)
        return call.values | {LIST: [*languages, *(item for item in call.listed if item not in languages)]}

    def piece_layout(self, call: Call) -> PieceLayout:
        mask = ["<mask>"] if call.get("language_codes") == "base" else []
        return shifted(call, *_languages(call), *mask)

    def numbering(self, folder: Folder, call: Call, table: PythonTable) -> tuple[Vocabulary, Vocabulary] | None:
        if call.loader.generation == 4:
            return None
        pieces = PieceVocabulary(folder[_PIECES])
        counted = Vocabulary(dict.fromkeys(_FAIRSEQ_FIRST, 0) | pieces.ids)
        is_counted = table.tokens or call.loader.counts_own_vocabulary
        if is_counted and call.text("unk") not in table.ids and counted.id_of(call.text("unk")) is None:
            text = f"{call.cls.name} needs an id for `unk_token` before it can add it"
            raise LoadFailure(Cause.BAD_SETTING, text, key="unk_token")
        return pieces, counted

    def finish(self, call: Call, table: Table, declared: Declared) -> None:
        if call.loader.generation == 5 and isinstance(table, PythonTable):
            reserved = table.ids.keys() & {*_FAIRSEQ_FIRST, "<mask>", *_languages(call)}
            table.remove(reserved)
            table.still_cut_out = reserved - set(texts(declared.in_order(call.loader)))
            table.tokens |= {i: Token(text) for text, i in reversed(table.ids.items()) if i not in table.tokens}

    def after_eos(self, call: Call) -> str | None:
        return _source_language(call)

    def looks_up_by_name(self, cls: TokenizerClass, text: str) -> bool:
        return text in (*_FAIRSEQ_FIRST, "<mask>", *_LANGUAGES["multi"])


def _first_words(file: File) -> list[str]:
    lines = [line.split() for line in with_plain_line_ends(file.text_with_mark).removesuffix("\n").split("\n")]
    if not all(lines):
        raise FileError("it has a blank line, which BartphoTokenizer cannot read", file.place, "Remove the line")
    return [words[0] for words in lines]


class Bartpho(Family):
    classes = "Bartpho"
    own_behaviour = "the ids of dict.txt"
    lists_by_id = True

    def own_vocabulary(self, folder: Folder, call: Call) -> Vocabulary:
        first = dict.fromkeys(map(call.text, ("bos", "pad", "eos", "unk", "sep", "cls")))
        ids = numbered(first, folder["dict.txt"].parsed(_first_words))
        ids.setdefault(call.text("mask"), len(ids))
        return Vocabulary(ids)

    def numbering(self, folder: Folder, call: Call, table: PythonTable) -> tuple[Vocabulary, Vocabulary] | None:
        return (PieceVocabulary(folder[_PIECES]), table.vocabulary) if call.loader.generation == 5 else None

    def finish(self, call: Call, table: Table, declared: Declared) -> None:
        if call.loader.generation == 5 and isinstance(table, PythonTable):
            ids = table.vocabulary.ids
            table.restate({ids.get(token.content, i): token for i, token in table.tokens.items()})


class XLMProphetNet(Family):
    classes = "XLMProphetNet"
    own_behaviour = "its own way to split text"

    def own_vocabulary(self, folder: Folder, call: Call) -> Vocabulary:
        first = ("[PAD]", "[CLS]", "[SEP]", "[UNK]", "[MASK]", *(f"[unused{number}]" for number in range(10)))
        return PieceVocabulary(folder[PROPHETNET], PieceLayout(first, 3))


FAMILIES = (PLBart(), Bartpho(), XLMProphetNet())
