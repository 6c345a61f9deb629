"""Other classes that split text in Python, and so have no form that `tokenizers` could read."""

from collections.abc import Iterable

from migrator.formats import names
from migrator.formats.folder import File, Folder
from migrator.formats.jsontext import with_plain_line_ends
from migrator.formats.vocabulary import Vocabulary, by_position
from migrator.readers.transformers.families.family import Call, Family


class Plain(Family):
    classes = "BertGeneration BlenderbotSmall Clvp CTRL Esm Mgpstr ProphetNet RoCBert Siglip"
    own_behaviour = "its own way to split text"


class BertJapanese(Plain):
    classes = "BertJapanese"

    def files(self, call: Call) -> tuple[str, ...]:
        return ("spiece.model",) if call.get("subword_tokenizer_type") == "sentencepiece" else (names.VOCAB_TXT,)


def _counted_words(file: File) -> list[str]:
    """A fairseq dictionary: a word and its count on each line."""
    return [line.strip().rpartition(" ")[0] for line in with_plain_line_ends(file.text).split("\n") if line.strip()]


def _numbered(first: Iterable[str], words: Iterable[str]) -> dict[str, int]:
    ids = by_position(list(first))
    for word in words:
        ids[word] = len(ids)  # as the classes do it: a word that comes again takes the next id, and leaves it free
    return ids


class Phobert(Plain):
    classes = "Phobert Bertweet"

    def own_vocabulary(self, folder: Folder, call: Call) -> Vocabulary:
        first = map(call.text, ("bos", "pad", "eos", "unk"))
        return Vocabulary(_numbered(first, folder[names.VOCAB_TXT].parsed(_counted_words)))


FAMILIES = (Plain(), BertJapanese(), Phobert())
