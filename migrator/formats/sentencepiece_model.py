"""SentencePiece model files."""

import base64
import hashlib
import json
import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from migrator.errors import FileError
from migrator.formats import trained_limits
from migrator.formats.folder import File
from migrator.formats.sentencepiece_schema import message_class

NORMAL, UNKNOWN, CONTROL, USER_DEFINED, UNUSED, BYTE = range(1, 7)
_BPE = 2
_RANK_LINE = re.compile(r"\s*[A-Za-z0-9+/=]+[ \t]+\d+[ \t]*[\r\n]")


def is_tiktoken(file: File) -> bool:
    """Llama 3 ships tiktoken ranks under SentencePiece's usual file name."""
    if file.name.endswith(".tiktoken"):
        return True
    start = file.data[:4096]
    return _RANK_LINE.match(start.decode(json.detect_encoding(start), "replace")) is not None


def is_piece_model(file: File) -> bool:
    return re.search(r"\.(spm|model(\.v\w+)?)$", file.name) is not None and not is_tiktoken(file)


class SentencePieceModel:
    def __init__(self, file: File) -> None:
        self._data, self._place = file.data, file.place
        # The pieces stay as bytes here: most runs need only their number, and the settings.
        self._outline = self._parse("Outline")
        trained_limits.check_count(len(self), self._place)
        # SentencePiece itself asks for no more than an unknown piece.
        if not any(self._parse("Piece", piece).type == UNKNOWN for piece in self._outline.pieces):
            raise self._damaged()

    def _damaged(self) -> FileError:
        return FileError("this SentencePiece model is cut off or damaged", self._place, "Download or copy it again")

    def _parse(self, message: str = "Model", data: bytes | None = None) -> Any:
        from google.protobuf.message import DecodeError

        try:
            return message_class(message).FromString(self._data if data is None else data)
        except DecodeError:
            raise self._damaged() from None

    @cached_property
    def _proto(self) -> Any:
        return self._parse()

    def __len__(self) -> int:
        return len(self._outline.pieces)

    @property
    def is_bpe(self) -> bool:
        return bool(self._outline.trainer_spec.model_type == _BPE)

    @cached_property
    def pieces(self) -> list[str]:
        pieces = [piece.piece for piece in self._proto.pieces]
        trained_limits.check_lengths(pieces, self._place)
        return pieces

    @cached_property
    def types(self) -> list[int]:
        return [piece.type for piece in self._proto.pieces]

    @cached_property
    def scores(self) -> list[float]:
        return [piece.score for piece in self._proto.pieces]

    @cached_property
    def symbols(self) -> list[tuple[str, int]]:
        """The control and user-defined pieces, with their types."""
        pieces = self._proto.pieces
        return [(pieces[i].piece, kind) for i, kind in enumerate(self.types) if kind in (CONTROL, USER_DEFINED)]

    @property
    def roles(self) -> dict[str, str]:
        spec = self._outline.trainer_spec
        return {
            role: getattr(spec, f"{role}_piece") for role in ("bos", "eos", "unk") if getattr(spec, f"{role}_id") >= 0
        }

    @property
    def options(self) -> dict[str, Any]:
        """All that changes how text is split, apart from the pieces."""
        normalizer, trainer = self._outline.normalizer_spec, self._outline.trainer_spec
        switches = ("add_dummy_prefix", "remove_extra_whitespaces", "escape_whitespaces")
        return (
            {key: getattr(normalizer, key) for key in switches}
            | {key: getattr(trainer, key) for key in ("model_type", "byte_fallback", "treat_whitespace_as_suffix")}
            | {"character map": hashlib.sha256(normalizer.precompiled_charsmap).hexdigest()[:16]}
        )

    @property
    def unknown_piece(self) -> str:
        return str(self._outline.trainer_spec.unk_piece)

    @property
    def pad_piece(self) -> str | None:
        return str(self._outline.trainer_spec.pad_piece) if self._outline.trainer_spec.pad_id >= 0 else None

    @property
    def unknown_id(self) -> int:
        return int(self._outline.trainer_spec.unk_id)

    @cached_property
    def character_map(self) -> str:
        """As tokenizer.json spells it."""
        return base64.b64encode(self._outline.normalizer_spec.precompiled_charsmap).decode()

    def rewritten(self, texts: Mapping[str, str], types: Mapping[str, int]) -> bytes:
        """The file with some pieces renamed, and some given another type. Both go by the present text."""
        proto = self._parse()
        for index, text in enumerate(self.pieces):
            if text in texts:
                proto.pieces[index].piece = texts[text]
            if text in types:
                proto.pieces[index].type = types[text]
        spec = proto.trainer_spec
        for field in ("unk_piece", "bos_piece", "eos_piece", "pad_piece"):
            if getattr(spec, field) in texts:
                setattr(spec, field, texts[getattr(spec, field)])
        for symbols in (spec.control_symbols, spec.user_defined_symbols):
            symbols[:] = [texts.get(symbol, symbol) for symbol in symbols]
        return bytes(proto.SerializeToString())
