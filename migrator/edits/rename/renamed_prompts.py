"""Proves that a rename leaves a chat template printing the same prompts, under the new names."""

from collections.abc import Mapping

from migrator.errors import TokmigError
from migrator.formats.chat_templates import copies
from migrator.formats.folder import Folder
from migrator.formats.jsontext import Json
from migrator.model import TokenSet
from migrator.templating.chat import prompts
from migrator.templating.token_text import any_of
from migrator.wording import quoted

# A private-use character, so that no token is found in what the speakers say.
_SAID = "\ue000"
_SYSTEM, _USER, _ASSISTANT, _TOOL = (
    {"role": role, "content": _SAID} for role in ("system", "user", "assistant", "tool")
)
_FUNCTION = {"name": _SAID, "description": _SAID, "arguments": {}, "parameters": {"type": "object", "properties": {}}}
_CALL = {"type": "function", "id": "123456789", "function": _FUNCTION}
_PARTS = [{"type": "image"}, {"type": "video"}, {"type": "audio"}, {"type": "text", "text": _SAID}]
_TALKS: list[Json] = [
    {"messages": [_USER, _ASSISTANT], "add_generation_prompt": False},
    {"messages": [_USER, _ASSISTANT, _USER]},
    {"messages": [_SYSTEM, _USER]},
    {"messages": [_USER | {"content": _PARTS}]},
    {
        "messages": [_USER, _ASSISTANT | {"tool_calls": [_CALL]}, _TOOL | {"tool_call_id": _CALL["id"]}],
        "tools": [_CALL],
    },
]


def refuse_changed_prompts(old: Folder, new: Folder, tokens: TokenSet, pairs: Mapping[str, str]) -> None:
    """A template may build a token from parts, or use its text as a word, and no edit of its text is right then."""
    roles = {role: pairs.get(text, text) for role, text in tokens.roles.items()}
    after, proved = copies(new), set()
    for file, templates in copies(old).items():
        place = old.place_of(file)
        for name, template in templates.items():
            if template in proved:
                continue
            proved.add(template)
            olds = prompts(template, tokens.roles, _TALKS, place)
            news = prompts(after[file][name], roles, _TALKS, place)
            printed = "".join(filter(None, olds))
            finder = any_of([text for text in (*tokens.tokens, *pairs) if text in printed])
            if news != [text and finder.sub(lambda found: pairs.get(found[0], found[0]), text) for text in olds]:
                which = next((text for text in pairs if text in printed + template), next(iter(pairs)))
                cause = f"the chat template builds {quoted(which)} from parts or uses it as a word, so it would break"
                raise TokmigError(cause, place, "Rename it in a preset that also gives a new `chat_template`")
