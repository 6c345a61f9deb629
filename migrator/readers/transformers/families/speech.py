"""Classes for speech, which spell text letter by letter."""

from types import MappingProxyType

from migrator.formats import names, spelling
from migrator.formats.folder import Folder
from migrator.formats.jsontext import Json
from migrator.formats.names import LIST, OWN_ROLES
from migrator.formats.vocabulary import Vocabulary
from migrator.model import Token
from migrator.readers.pipeline import Pipeline
from migrator.readers.transformers.declared import Declared
from migrator.readers.transformers.families.family import Call, Family, Table


class Wav2Vec2(Family):
    classes = "Wav2Vec2CTC"
    own_behaviour = "CTC decoding"
    plain_token_flags = MappingProxyType({"normalized": False})

    def own_vocabulary(self, folder: Folder, call: Call) -> Vocabulary | None:
        language = call.get("target_lang")
        if isinstance(language, str) and isinstance(nested := folder.json(names.VOCAB_JSON).get(language), dict):
            return Vocabulary(nested)
        return None

    def equivalent(self, call: Call, vocabulary: Vocabulary) -> Pipeline | None:
        delimiter = spelling.text_of(call.values.get("word_delimiter_token", "|")) or ""
        if call.get("do_lower_case") or len(delimiter) != 1:
            return None
        spaces = {"type": "Metaspace", "replacement": delimiter, "prepend_scheme": "never", "split": False}
        # With no merges, BPE takes a text letter by letter.
        return Pipeline(None, spaces, spaces, {"type": "BPE", "unk_token": call.text("unk"), "fuse_unk": False})

    def finish(self, call: Call, table: Table, declared: Declared) -> None:
        long = (content for content in table.vocabulary.ids if len(content) > 1)
        table.add([Token(content, lstrip=True, rstrip=True, special=False) for content in long])


def _without_delimiters(values: Json) -> Json:
    return {key: value for key, value in values.items() if key not in ("word_delimiter_token", "phone_delimiter_token")}


class Phonemes(Family):
    classes = "Wav2Vec2PhonemeCTC"
    own_behaviour = "phonemes"
    plain_token_flags = MappingProxyType({"normalized": True})

    def arguments(self, call: Call) -> Json:
        if "phone_delimiter_token" in call.cls.defaults:  # it hands the delimiters on, as roles
            return call.values
        return _without_delimiters(call.values) | {OWN_ROLES: _without_delimiters(call.values.get(OWN_ROLES) or {})}


class Ctc(Family):
    classes = "Parakeet Wav2Vec2"
    own_behaviour = "CTC decoding"


class SpeechToText2(Family):
    classes = "Speech2Text2"
    own_behaviour = "its own way to split text"

    def files(self, call: Call) -> tuple[str, ...]:
        return (names.VOCAB_JSON,)  # without merges.txt it still decodes


class Vits(Family):
    classes = "Vits"
    own_behaviour = "blanks between letters"
    lists_by_id = True


class SpeechToText(Family):
    classes = "SpeechT5 Speech2Text"
    own_behaviour = "its own way to prepare text"

    def arguments(self, call: Call) -> Json:
        if call.get("lang_codes") != "mustc":
            return call.values
        languages = [f"<lang:{code}>" for code in ("pt", "fr", "ru", "nl", "ro", "it", "es", "de")]
        return call.values | {LIST: languages + call.listed}


FAMILIES = (Wav2Vec2(), Phonemes(), Ctc(), SpeechToText2(), Vits(), SpeechToText())
