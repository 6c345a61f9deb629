"""Encodes and decodes as a reader would, by building its predicted pipeline with the `tokenizers` library."""

import json
from collections import deque
from collections.abc import Iterable
from typing import Any, NamedTuple

from msgspec.structs import asdict

from migrator.formats.jsontext import Json
from migrator.formats.tokenizer_json import TokenizerJson
from migrator.formats.vocabulary import Vocabulary
from migrator.readers.model_tables import tables_of
from migrator.readers.pipeline import Pipeline
from migrator.readers.reading import Reading

_NO_MODEL = {"type": "WordLevel", "vocab": {}, "unk_token": ""}


class _Built(NamedTuple):
    vocabulary: Vocabulary
    options: Json
    model: Any


# Building a model is nearly all of the cost, and the readers of one folder mostly have the same one.
_recent: deque[_Built] = deque(maxlen=4)


def load_error(file: TokenizerJson) -> str | None:
    """Why the `tokenizers` library cannot load this file, found by really loading it."""
    return file.remember("load error", lambda: _load(file))


def _load(file: TokenizerJson) -> str | None:
    import tokenizers

    if file.is_new_format:
        return "it cannot read format 2.0"
    pipeline = Pipeline.stated_in(file)
    try:
        if file.merges_are_pairs and tokenizers.__version__.startswith("0.19."):  # too old to parse pairs
            _with_stages(pipeline).model = _model(pipeline, file.vocabulary)
        else:
            model = tokenizers.Tokenizer.from_buffer(file.rewritten({})).model
            if type(model).__name__ == pipeline.model["type"] and not pipeline.model.get("dropout"):
                _recent.append(_Built(file.vocabulary, pipeline.steps("model")[0], model))
    except BaseException as error:
        return _cause(error).removeprefix("Cannot instantiate Tokenizer from buffer: ")
    return None


def _cause(error: BaseException) -> str:
    """`tokenizers` raises a plain Exception, or on a panic something that is not even that."""
    if isinstance(error, KeyboardInterrupt | SystemExit | MemoryError):
        raise error
    return str(error)


def _with_stages(pipeline: Pipeline) -> Any:
    from tokenizers import Tokenizer

    stages = {stage: getattr(pipeline, stage) for stage in ("normalizer", "pre_tokenizer", "decoder")}
    return Tokenizer.from_str(json.dumps({"version": "1.0", **stages, "model": _NO_MODEL}))


def _model(pipeline: Pipeline, vocabulary: Vocabulary) -> Any:
    from tokenizers import models

    options = pipeline.steps("model")[0]
    for built in tuple(_recent):
        if built.options == options and vocabulary.is_copy_of(built.vocabulary):
            return built.model
    kind = options["type"]
    # Dropout would make every trial come out differently.
    given = {
        key: value for key, value in pipeline.model.items() if key not in ("type", "dropout") and value is not None
    }
    if kind == "Unigram":
        model = models.Unigram(
            tables_of(vocabulary, kind)["vocab"], given.get("unk_id"), bool(given.get("byte_fallback"))
        )
    else:
        model = getattr(models, kind)(**tables_of(vocabulary, kind), **given)
    _recent.append(_Built(vocabulary, options, model))
    return model


class Encoder:
    def __init__(self, reading: Reading, pipeline: Pipeline) -> None:
        from tokenizers import AddedToken

        self._reading, self._tokenizer = reading, _with_stages(pipeline)
        self._tokenizer.model = self._model = _model(pipeline, reading.vocabulary)
        self._tokenizer.encode_special_tokens = bool(reading.settings.get("split_special_tokens"))
        self._table = dict(sorted(reading.table_as_matched.items()))
        self._tokenizer.add_tokens([AddedToken(**asdict(token)) for token in self._table.values()])
        self._special = {token.content for token in self._table.values() if token.special}

    def encode(self, text: str, add_special_tokens: bool = True) -> list[int] | None:
        """None where the reader would raise, as on a word that it has no id for."""
        try:
            ids: list[int] = self._tokenizer.encode(text, add_special_tokens=False).ids
        except BaseException as error:
            _cause(error)
            return None
        before, after = self._reading.automatic_ids
        return [*before, *ids, *after] if add_special_tokens else ids

    def decode(self, ids: Iterable[int], skip_special_tokens: bool = True) -> str:
        texts = [
            text for text in map(self._text_of, ids) if text and not (skip_special_tokens and text in self._special)
        ]
        decoder = self._tokenizer.decoder
        return self._reading.after_decoding(decoder.decode(texts) if decoder and texts else " ".join(texts))

    def _text_of(self, token_id: int) -> str | None:
        if (token := self._table.get(token_id)) is None:
            found: str | None = self._model.id_to_token(token_id) if 0 <= token_id < 2**32 else None
            return found
        reading, normalizer = self._reading, self._tokenizer.normalizer
        was_normalized = token.normalized or "decoded as" in reading.matching_quirks.get(token.content, "")
        if was_normalized and normalizer and reading.decodes_normalized:
            return str(normalizer.normalize_str(token.content))
        return token.content


def encoder_for(reading: Reading) -> Encoder | None:
    """None where the reader splits text with code of its own, or `tokenizers` cannot build its pipeline."""
    if reading.rust_form is None or not reading.knows_vocabulary:
        return None
    try:
        return Encoder(reading, reading.rust_form)
    except BaseException as error:
        _cause(error)
        return None


def build_error(reading: Reading) -> str | None:
    """Why `tokenizers` cannot build the model that this reader converts from older files."""
    try:
        if reading.pipeline and reading.knows_vocabulary:
            _model(reading.pipeline, reading.vocabulary)
    except BaseException as error:
        return _cause(error)
    return None


def words_by(pipeline: Pipeline, texts: Iterable[str]) -> list[list[str]] | None:
    """What the model would be handed for each text. None where `tokenizers` cannot build the stages."""
    try:
        tokenizer = _with_stages(pipeline)
        normalizer, splitter = tokenizer.normalizer, tokenizer.pre_tokenizer
        normalized = [normalizer.normalize_str(text) if normalizer else text for text in texts if text]
        return [[word for word, _ in splitter.pre_tokenize_str(text)] if splitter else [text] for text in normalized]
    except BaseException as error:
        _cause(error)
        return None
