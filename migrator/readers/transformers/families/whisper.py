"""Whisper, which opens every text with its language and task."""

import re

from migrator.readers.failures import Cause, LoadFailure
from migrator.readers.transformers.classes import TokenizerClass
from migrator.readers.transformers.families.family import Call, Family, IdOf

_START, _NO_TIMESTAMPS = "<|startoftranscript|>", "<|notimestamps|>"
_IN_ITS_CODE = re.compile(r"<\|(startoftranscript|startofprev|notimestamps|translate|transcribe|[a-z]{2}|haw|yue)\|>")
_TIMESTAMP = re.compile(r"<\|\d+\.\d+\|>")


class Whisper(Family):
    classes = "Whisper"
    own_behaviour = "languages and timestamps"
    counts_from_last_listed = True

    def automatic_texts(self, call: Call, usual: str, id_of: IdOf) -> list[str | int]:
        if usual == _NO_TIMESTAMPS and call.get("predict_timestamps"):
            return []
        found: list[str | int] = [usual]
        if usual == _START and (language := call.get("language")) is not None:
            # Language tokens are found by counting, not by name.
            codes = list(dict.fromkeys(call.cls.language_names.values()))
            if (code := call.cls.language_names.get(str(language).lower())) is None:
                raise LoadFailure(Cause.BAD_SETTING, "`language` is none that Whisper knows", key="language")
            found.append(id_of(_START) + 1 + codes.index(code))
        if usual == _START and (task := call.get("task")) is not None:
            found.append(f"<|{task}|>")
        return found

    @staticmethod
    def decoded(text: str) -> str:
        return _TIMESTAMP.sub("", text)

    def looks_up_by_name(self, cls: TokenizerClass, text: str) -> bool:
        return _IN_ITS_CODE.fullmatch(text) is not None


FAMILIES = (Whisper(),)
