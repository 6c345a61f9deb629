"""A folder under check, and what several rules want to know of it."""

from functools import cached_property

from migrator.edits.migrate import repairs
from migrator.edits.migrate.planner import plan_migration
from migrator.errors import TokmigError
from migrator.formats import names
from migrator.formats.chat_templates import copies
from migrator.formats.folder import Folder
from migrator.formats.jsontext import Json
from migrator.formats.tokenizer_json import TokenizerJson
from migrator.readers.failures import Cause, LoadFailure
from migrator.readers.tokenizer import Tokenizer
from migrator.readers.transformers import sources
from migrator.readers.transformers.arguments import declarations
from migrator.readers.transformers.loader_reading import LoaderReading, Readings
from migrator.readers.transformers.reader import read_all
from migrator.templating.chat import prompts
from migrator.templating.token_text import any_of
from migrator.wording import some

REPLY = "Fine, thanks"
_QUESTION = {"role": "user", "content": "How are you"}
_TALKS: list[Json] = [
    {"messages": [_QUESTION, {"role": "assistant", "content": REPLY}], "add_generation_prompt": False},
    {"messages": [_QUESTION]},
    {"messages": [{"role": "system", "content": "Be brief"}, _QUESTION]},
]


class Unreadable(Exception):
    """No loader reads the folder. Other rules say why, and those that need a reading stay quiet."""


class CheckedFolder:
    def __init__(self, folder: Folder) -> None:
        self.folder = folder

    @property
    def config(self) -> Json:
        return declarations(self.folder, names.CONFIG)

    @property
    def has_decoder(self) -> bool:
        return names.DECODER in self.config

    @cached_property
    def readings(self) -> Readings:
        return read_all(self.folder)

    @cached_property
    def reading(self) -> LoaderReading:
        if self.readings.best is None:
            raise Unreadable
        return self.readings.best

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return Tokenizer(self.folder, self.readings, self.reading)

    @property
    def tokenizer_json(self) -> TokenizerJson | None:
        return sources.tokenizer_json(self.folder)

    @property
    def declaring_files(self) -> list[str]:
        """The files whose roles and lists the loaders read."""
        return [name for name in (names.CONFIG, *([] if self.has_decoder else [names.MAP])) if name in self.folder]

    def failures(self, *causes: Cause) -> list[tuple[LoadFailure, str]]:
        """Each distinct fault of these causes, with the loaders that it stops, in prose."""
        refusals = {loader: reading.refusal for loader, reading in self.readings.loaded.items() if reading.refusal}
        found: dict[str, tuple[LoadFailure, list[str]]] = {}
        for loader, failure in sorted((refusals | self.readings.failures).items(), key=lambda item: item[0].name):
            if failure.cause in causes:
                found.setdefault(failure.text, (failure, []))[1].append(loader.name)
        return [(failure, some(loaders)) for failure, loaders in found.values()]

    def with_config(self, config: Json) -> Folder:
        """The folder with this config, and with what else a loader that can now read it needs to agree."""
        config = repairs.repaired(self.folder, self.readings, config, causes=[Cause.PREFIX_NEEDS_MODEL])
        return self.folder.with_json(names.CONFIG, config)

    @cached_property
    def migration(self) -> Folder | TokmigError:
        try:
            return plan_migration(self.folder).folder
        except TokmigError as error:
            return error.with_traceback(None)  # which would keep the folder alive

    def migrated(self) -> Folder:
        if isinstance(self.migration, TokmigError):
            raise self.migration
        return self.migration

    @cached_property
    def template(self) -> tuple[str, str] | None:
        """The file that holds the default chat template, and its text."""
        for file, templates in copies(self.folder).items():
            return file, templates.get("default") or next(iter(templates.values()))
        return None

    @cached_property
    def rendered(self) -> list[str]:
        """What the template prints for a finished talk, then for prompts. Empty where it refuses the talk."""
        if self.template is None:
            return []
        file, template = self.template
        texts = prompts(template, self.reading.roles, _TALKS, self.folder.place_of(file))
        return [] if texts[0] is None else [text for text in texts if text is not None]

    @cached_property
    def markers(self) -> list[str]:
        """The added tokens that the template prints."""
        printed = "\n".join(self.rendered)
        present = (
            [token.content for token in self.reading.table.values() if token.content in printed] if printed else []
        )
        return list(dict.fromkeys(text for text in any_of(present).findall(printed) if not text.isspace()))
