"""An existing tokenizer as tokens, roles and settings: the reading that stands for its folder."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

from msgspec.structs import replace

from migrator.formats import model_configs, names
from migrator.formats.chat_templates import inline_template, template_files
from migrator.formats.folder import Folder
from migrator.formats.jsontext import Json
from migrator.model import TokenSet
from migrator.readers.transformers import settings
from migrator.readers.transformers.loader_reading import LoaderReading, Readings
from migrator.readers.transformers.reader import best_of, read_all
from migrator.readers.transformers.versions import SLOW


@dataclass
class Tokenizer:
    folder: Folder
    readings: Readings
    reading: LoaderReading

    @classmethod
    def of(cls, folder: Folder) -> Self:
        readings = read_all(folder)
        return cls(folder, readings, best_of(readings, folder))

    @property
    def has_vocabulary(self) -> bool:
        return self.reading.knows_vocabulary

    @property
    def plain_reading(self) -> LoaderReading:
        """The Python class reads the plain vocabulary file, which can be shorter than tokenizer.json's."""
        return self.readings.working.get(SLOW, self.reading)

    @cached_property
    def tokens(self) -> TokenSet:
        reading = self.reading
        # Most loaders make a token special once it has a role or is listed, so the model always does.
        special = set(reading.special)
        tokens = {
            token.content: replace(token, special=True) if token.content in special else token
            for _, token in sorted(reading.table.items())
        }
        ids = dict(reading.ids)
        stop = {}
        for token_id in model_configs.stop_ids(self.folder):
            if (text := reading.text_of(token_id)) and text != reading.roles.get("eos"):
                stop[text] = token_id
        return TokenSet(
            tokens=tokens,
            ids=ids | stop,
            roles={role: text for role, text in reading.roles.items() if text in tokens},
            listed=tuple(text for text in reading.listed if text in tokens),
            stop=tuple(stop),
            settings=self._settings(),
            vocabulary_size=reading.vocabulary.size if self.has_vocabulary else None,
        )

    def _settings(self) -> Json:
        """The config's keys as they are spelt, less those that the tokens stand for."""
        values = self.folder.config
        if names.DECODER not in values:
            values = values | {k: v for k, v in self.folder.json(names.MAP).items() if settings.is_setting(k, v)}
        roles = {f"{role}_token" for role in self.reading.roles}
        of_tokens = {*names.ROLE_KEYS, *roles, names.DECODER, names.LIST, names.EXTRA, names.OWN_ROLES}
        kept = {key: value for key, value in values.items() if key not in of_tokens and not key.endswith("_file")}
        kept |= {key: None for key in names.ROLE_KEYS if key in values and values[key] is None and key not in roles}
        if values.get(names.EXTRA) == {}:
            kept[names.EXTRA] = {}
        if templates := template_files(self.folder):
            kept["chat_template"] = inline_template(templates)
        return kept
