"""A GGUF file as tokens, roles and settings."""

from dataclasses import dataclass
from functools import cached_property

from migrator.formats.folder import Folder
from migrator.formats.gguf.folder import GgufFolder
from migrator.model import Token, TokenSet
from migrator.readers.llama_cpp.defaults import STOP_NAMES
from migrator.readers.llama_cpp.reader import GgufReading, read_gguf, table_of
from migrator.readers.tokenizer import Tokenizer


@dataclass
class GgufTokenizer:
    folder: GgufFolder
    reading: GgufReading
    has_vocabulary = True

    @cached_property
    def tokens(self) -> TokenSet:
        """With the types that the file states, which other programs than llama.cpp go by too."""
        reading, vocabulary = self.reading, self.reading.vocabulary
        table = table_of(vocabulary.texts, vocabulary.types, vocabulary.added)
        table |= {reading.role_ids[role]: Token(text) for role, text in reading.roles.items() if text}
        tokens = {table[token_id].content: table[token_id] for token_id in sorted(table)}
        eos, automatic = reading.role_id("eos"), reading.automatic_ids
        # llama.cpp also stops at some fill-in-the-middle tokens, but those end no turn.
        for_infill = {i for role, i in reading.role_ids.items() if role.startswith("fim_")}
        for_infill |= {i for i in reading.stops_by_name if vocabulary.texts[i] not in STOP_NAMES}
        stops = [token_id for token_id in reading.stop_ids if token_id not in for_infill]
        flags = {
            f"add_{role}_token": bool(side)
            for role, side in (("bos", automatic.before), ("eos", automatic.after))
            if side in ((), (reading.role_id(role),)) and role in reading.roles
        }
        return TokenSet(
            tokens=tokens,
            ids={token.content: token_id for token_id, token in table.items()},
            roles={role: text for role, text in reading.roles.items() if text},
            stop=tuple(table[i].content for i in stops if i in table and i != eos),
            settings=flags | reading.settings,
            vocabulary_size=vocabulary.size,
        )


AnyTokenizer = Tokenizer | GgufTokenizer


def tokenizer_of(folder: Folder) -> AnyTokenizer:
    return GgufTokenizer(folder, read_gguf(folder)) if isinstance(folder, GgufFolder) else Tokenizer.of(folder)
