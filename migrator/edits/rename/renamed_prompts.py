"""Proves that a rename leaves a chat template printing the same prompts, under the new names."""

from collections.abc import Mapping

from migrator.errors import TokmigError
from migrator.formats.chat_templates import copies
from migrator.formats.folder import Folder
from migrator.model import TokenSet
from migrator.templating.chat import try_template
from migrator.templating.token_text import renamed_in_text
from migrator.wording import quoted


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
            olds = try_template(template, tokens.roles, place, wordless=True).texts
            news = try_template(after[file][name], roles, place, wordless=True).texts
            printed = "".join(olds.values())
            if news != {sample: renamed_in_text(text, pairs, tokens.tokens) for sample, text in olds.items()}:
                which = next((text for text in pairs if text in printed + template), next(iter(pairs)))
                cause = f"the chat template builds {quoted(which)} from parts or uses it as a word, so it would break"
                raise TokmigError(cause, place, "Rename it in a preset that also gives a new `chat_template`")
