"""Encodes and decodes as a reader would, by running its predicted pipeline in the `tokenizers` library."""

from collections.abc import Iterable
from functools import cached_property
from itertools import groupby
from operator import itemgetter

from msgspec.structs import asdict

from migrator.model import Token
from migrator.readers.library import LibraryError, calling, tokenizer_with
from migrator.readers.models import Model, model_for
from migrator.readers.pipeline import Pipeline
from migrator.readers.quirks import DECODED_NORMALIZED
from migrator.readers.reading import Reading

# A word for the model, or the id of an added token.
Part = str | int
# A model that spells each word out in bytes, and so shows what the real one would be handed.
_BYTES = {f"<0x{byte:02X}>": byte for byte in range(256)}
_SPELLING_MODEL = {"type": "BPE", "byte_fallback": True, "vocab": _BYTES, "merges": []}


class Encoder:
    """The model is built only once an id is asked for, since that costs far more than all the other stages."""

    def __init__(self, reading: Reading, pipeline: Pipeline) -> None:
        from tokenizers import AddedToken

        self._reading, self._pipeline = reading, pipeline
        self._table = dict(sorted(reading.table_as_matched.items()))
        self._added_ids = list(self._table)
        self._special = {token.content for token in self._table.values() if token.special}
        self._texts: dict[int, str] = {}
        self._tokenizer = tokenizer_with(pipeline, _SPELLING_MODEL)
        self._tokenizer.encode_special_tokens = bool(reading.settings.get("split_special_tokens"))
        with calling():
            self._tokenizer.add_tokens([AddedToken(**asdict(token)) for token in self._table.values()])
        if self._tokenizer.get_vocab_size() != len(_BYTES) + len(self._table):
            raise LibraryError("an added token has the name of a byte, or is there twice")

    @cached_property
    def _model(self) -> Model:
        return model_for(self._pipeline, self._reading.vocabulary)

    def parts(self, text: str) -> list[Part]:
        with calling():
            encoding = self._tokenizer.encode(text, add_special_tokens=False)
        found: list[Part] = []
        for _, group in groupby(zip(encoding.word_ids, encoding.ids, strict=True), itemgetter(0)):
            ids = [token_id for _, token_id in group]
            found.append(bytes(ids).decode() if ids[0] < len(_BYTES) else self._added_ids[ids[0] - len(_BYTES)])
        return found

    def encode(self, text: str, add_special_tokens: bool = True) -> list[int] | None:
        """None where the reader would raise, as on a word that it has no id for."""
        ids: list[int] = []
        try:
            for part in self.parts(text):
                tokens = [(part, "")] if isinstance(part, int) else self._model(part)
                ids += (token_id for token_id, _ in tokens)
                self._texts.update(token for token in tokens if token[1])
        except LibraryError:
            return None
        before, after = self._reading.automatic_ids
        return [*before, *ids, *after] if add_special_tokens else ids

    def decode(self, ids: Iterable[int], skip_special_tokens: bool = True) -> str:
        texts = (text for text in map(self.text_of, ids) if text)
        return self.joined([text for text in texts if not (skip_special_tokens and text in self._special)])

    def joined(self, texts: list[str]) -> str:
        """Tokens' texts as the decoder turns them into plain text."""
        decoder = self._tokenizer.decoder
        return self._reading.after_decoding(decoder.decode(texts) if decoder and texts else " ".join(texts))

    def skips(self, token_id: int) -> bool:
        return self.text_of(token_id) in self._special

    def text_of(self, token_id: int) -> str | None:
        if token := self._table.get(token_id):
            return self._decoded_form(token)
        return self._texts.get(token_id) or self._by_id.get(token_id)

    @cached_property
    def _by_id(self) -> dict[int, str]:
        return {token_id: text for text, token_id in self._reading.vocabulary.ids.items()}

    def _decoded_form(self, token: Token) -> str:
        reading, normalizer = self._reading, self._tokenizer.normalizer
        was_normalized = token.normalized or DECODED_NORMALIZED in reading.matching_quirks.get(token.content, "")
        if was_normalized and normalizer and reading.decodes_normalized:
            return str(normalizer.normalize_str(token.content))
        return token.content


def encoder_for(reading: Reading) -> Encoder | None:
    """None where the reader splits text with code of its own, or `tokenizers` cannot build its pipeline."""
    if reading.rust_form is None or not reading.knows_vocabulary or not reading.can_be_stated:
        return None
    try:
        return Encoder(reading, reading.rust_form)
    except LibraryError:
        return None


def words_by(pipeline: Pipeline, texts: Iterable[str]) -> list[list[str]] | None:
    """What the model would be handed for each text, added tokens apart. None where the stages cannot be built."""
    try:
        tokenizer = tokenizer_with(pipeline, _SPELLING_MODEL)
        normalizer, splitter = tokenizer.normalizer, tokenizer.pre_tokenizer
        with calling():
            normalized = [normalizer.normalize_str(text) if normalizer else text for text in texts if text]
            return [[word for word, _ in splitter.pre_tokenize_str(t)] if splitter else [t] for t in normalized]
    except LibraryError:
        return None
