"""Other classes that split text in Python, and so have no form that `tokenizers` could read."""

import re
from collections.abc import Iterable

from migrator.formats import names
from migrator.formats.folder import File, Folder
from migrator.formats.jsontext import Json, with_plain_line_ends
from migrator.formats.vocabulary import Vocabulary, by_position
from migrator.readers.failures import Cause, LoadFailure
from migrator.readers.pipeline import Pipeline
from migrator.readers.transformers.families.family import Call, Family


class Plain(Family):
    classes = "BertGeneration Clvp CTRL ErnieM GPTNeoXJapanese Mgpstr ProphetNet RoCBert Siglip"
    own_behaviour = "its own way to split text"


class BlenderbotSmall(Plain):
    classes = "BlenderbotSmall"

    def arguments(self, call: Call) -> Json:
        if call.cls.rust:
            raise LoadFailure(Cause.CLASS_UNPORTABLE, "it needs `use_fast=False` for BlenderbotSmall", key=names.CLASS)
        return call.values


class GptSw3(Plain):
    classes = "GPTSw3"

    def arguments(self, call: Call) -> Json:
        usual = {"bos_token": "<s>", "eos_token": "<|endoftext|>", "unk_token": "<unk>", "pad_token": "<pad>"}
        return call.values | {key: text for key, text in usual.items() if call.values.get(key) is None}


class Esm(Plain):
    classes = "Esm"

    def equivalent(self, call: Call, vocabulary: Vocabulary) -> Pipeline:
        """Every entry of the vocabulary is cut out of the text, and each word that is left is unknown."""

        def split(pattern: str, behavior: str) -> Json:
            return {"type": "Split", "pattern": {"Regex": pattern}, "behavior": behavior, "invert": False}

        entries = "|".join(map(re.escape, sorted(filter(None, vocabulary.ids), key=len, reverse=True)))
        steps = [split(entries, "Isolated"), split(r"[\s\x1c-\x1f]+", "Removed")]
        model = {"type": "WordLevel", "unk_token": call.text("unk")}
        return Pipeline(None, {"type": "Sequence", "pretokenizers": steps}, None, model)


class BertJapanese(Plain):
    classes = "BertJapanese"

    def files(self, call: Call) -> tuple[str, ...]:
        return ("spiece.model",) if call.get("subword_tokenizer_type") == "sentencepiece" else (names.VOCAB_TXT,)


def _counted_words(file: File) -> list[str]:
    """A fairseq dictionary: a word and its count on each line."""
    return [line.strip().rpartition(" ")[0] for line in with_plain_line_ends(file.text).split("\n") if line.strip()]


def numbered(first: Iterable[str], words: Iterable[str]) -> dict[str, int]:
    ids = by_position(list(first))
    for word in words:
        ids[word] = len(ids)  # as the classes do it: a word that comes again takes the next id, and leaves it free
    return ids


class Phobert(Plain):
    classes = "Phobert Bertweet"

    def own_vocabulary(self, folder: Folder, call: Call) -> Vocabulary:
        first = map(call.text, ("bos", "pad", "eos", "unk"))
        return Vocabulary(numbered(first, folder[names.VOCAB_TXT].parsed(_counted_words)))


FAMILIES = (Plain(), GptSw3(), Esm(), BlenderbotSmall(), BertJapanese(), Phobert())
