"""A checked folder's chat template, and what it prints."""

from functools import cached_property

from migrator.formats.chat_templates import copies
from migrator.formats.jsontext import Json
from migrator.rules.checked_folder import CheckedFolder
from migrator.templating.chat import prompts
from migrator.templating.token_text import any_of

REPLY = "Fine, thanks"
_QUESTION = {"role": "user", "content": "How are you"}
_TALKS: list[Json] = [
    {"messages": [_QUESTION, {"role": "assistant", "content": REPLY}], "add_generation_prompt": False},
    {"messages": [_QUESTION]},
    {"messages": [{"role": "system", "content": "Be brief"}, _QUESTION]},
]


def chat_of(checked: CheckedFolder) -> "CheckedChat":
    return checked.shared(CheckedChat)


class CheckedChat:
    def __init__(self, checked: CheckedFolder) -> None:
        self.checked, self.folder = checked, checked.folder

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
        texts = prompts(template, self.checked.reading.roles, _TALKS, self.folder.place_of(file))
        return [] if texts[0] is None else [text for text in texts if text is not None]

    @cached_property
    def markers(self) -> list[str]:
        """The added tokens that the template prints."""
        printed = "\n".join(self.rendered)
        present = (
            [token.content for token in self.checked.reading.table.values() if token.content in printed]
            if printed
            else []
        )
        return list(dict.fromkeys(text for text in any_of(present).findall(printed) if not text.isspace()))
