"""A checked folder's chat templates, and what they print for the sample conversations."""

import re
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

from migrator.formats import model_configs
from migrator.formats.chat_templates import copies
from migrator.formats.gguf.folder import GgufFolder
from migrator.readers.encoder import Encoder, encoder_for
from migrator.readers.llama_cpp.reader import GgufReading, read_gguf
from migrator.readers.reading import Reading
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.templating import samples
from migrator.templating.chat import TriedTemplate, try_template
from migrator.templating.token_text import any_of
from migrator.templating.turn_ends import TurnEnds
from migrator.wording import quoted

_BRACKETED = re.compile(r"[<\[].+[>\]]")


class Template(NamedTuple):
    file: str
    name: str
    source: str
    tried: TriedTemplate

    @property
    def title(self) -> str:
        return "the chat template" if self.name == "default" else f"the chat template {quoted(self.name)}"


def chat_of(checked: CheckedFolder) -> "CheckedChat":
    return checked.shared(CheckedChat)


class CheckedChat:
    def __init__(self, checked: CheckedFolder) -> None:
        self.checked, self.folder = checked, checked.folder

    @property
    def reading(self) -> Reading:
        return read_gguf(self.folder) if isinstance(self.folder, GgufFolder) else self.checked.reading

    @cached_property
    def copies(self) -> list[Template]:
        """Every template in every file, from the file that loaders prefer on."""
        return [
            Template(file, name, source, try_template(source, self.reading.roles, self.folder.place_of(file)))
            for file, templates in copies(self.folder).items()
            for name, source in templates.items()
        ]

    @cached_property
    def templates(self) -> list[Template]:
        """Those of the file that loaders prefer."""
        return [template for template in self.copies if template.file == self.copies[0].file]

    @cached_property
    def default(self) -> Template | None:
        return next((template for template in self.templates if template.name == "default"), None)

    @cached_property
    def markers(self) -> list[str]:
        """The added tokens that any template prints of its own accord."""
        printed = "\0".join(template.tried.printed() for template in self.templates)
        sources = "\0".join(template.source for template in self.templates)
        # An ordinary word or brace can be an added token too, and is printed only because a sample holds it.
        candidates = [
            token.content
            for token in (self.reading.table.values() if printed else ())
            if token.special or _BRACKETED.fullmatch(token.content) or _is_word_in(token.content, sources)
        ]
        return list(dict.fromkeys(text for one in self.templates for text in one.tried.tokens_used(candidates)))

    @cached_property
    def plain_markers(self) -> list[str]:
        """Those of `markers` that a conversation without tools, reasoning or media brings out."""
        return self.default.tried.tokens_used(self.markers, samples.ORDINARY) if self.default else []

    def text_between_markers(self, template: Template, among: Collection[str] | None = None) -> str:
        return any_of(self.markers).sub(" ", template.tried.printed(among))

    @cached_property
    def _encoder(self) -> Encoder | None:
        return encoder_for(self.reading)

    def splits(self, marker: str, text: str) -> bool:
        """Whether encoding `text` misses the marker's id somewhere. A marker with an id is trusted if untried."""
        marker_id = self.reading.id_of(marker)
        if marker_id is None:
            return True
        ids = self._encoder.encode(text, add_special_tokens=False) if self._encoder else None
        return ids is not None and ids.count(marker_id) < any_of([marker, *self.markers]).findall(text).count(marker)

    @property
    def stop_ids(self) -> list[int]:
        reading = self.reading
        return reading.stop_ids if isinstance(reading, GgufReading) else model_configs.stop_ids(self.folder)

    @cached_property
    def stops(self) -> set[str]:
        """The added tokens on which generation stops."""
        table = self.reading.table
        return {table[token_id].content for token_id in self.stop_ids if token_id in table}

    @cached_property
    def inner(self) -> set[str]:
        """The markers that the model writes before its answer, under any of the templates."""
        return {marker for template in self.templates for marker in self.turn_ends(template).inner}

    def turn_ends(self, template: Template) -> TurnEnds:
        return TurnEnds(template.tried, self.markers, self.reading.roles.get("eos"))


def _is_word_in(text: str, sources: str) -> bool:
    """Whether a template spells `text` out as a speaker's label, such as `USER:`."""
    return len(text) > 2 and not text.islower() and any(map(str.isalpha, text)) and text in sources
