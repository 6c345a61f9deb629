"""A preset's `roles`. Any name makes a role and any text a token, so slips are looked for here."""

import re
import unicodedata
from collections import defaultdict

from msgspec.structs import replace

from migrator.errors import PresetError
from migrator.model import STANDARD_ROLES
from migrator.preset.layers import Spec
from migrator.preset.numbering import Numbering
from migrator.preset.slots import FreeSlots
from migrator.wording import quoted

_ROLE_NAME = re.compile(r"(?!add_)[A-Za-z][A-Za-z0-9_]*(?<!_token)")


def assign_roles(numbering: Numbering, specs: dict[str, Spec], slots: FreeSlots) -> None:
    named = _NamedTokens(numbering)
    with numbering.at_the_end():
        for role, spec in specs.items():
            _check_name(role, spec)
            text = numbering.present_name(spec.texts()[0])
            if text in numbering.spent:
                continue
            if not numbering.has(text):
                named.refuse_near_miss(spec, text)
                slots.give(spec, [text])
            elif text in numbering.tokens and text not in numbering.made_ordinary:
                numbering.tokens[text] = replace(numbering.tokens[text], special=True)
            numbering.roles[role] = text
            numbering.put(spec, [text], as_role=True)
            named.add(text)


def refuse_ordinary_roles(numbering: Numbering) -> None:
    for role, text in numbering.roles.items():
        if not numbering.tokens[text].special:
            cause = f"{quoted(text)} is the {role} token, and so must be special"
            raise PresetError(cause, numbering.made_ordinary[text].place())


def _check_name(role: str, spec: Spec) -> None:
    if not _ROLE_NAME.fullmatch(role):
        hint = "Use a plain word such as `eos` or `image`, without `_token`"
        raise spec.error(f"{quoted(role)} cannot name a role", hint)
    for usual in STANDARD_ROLES:
        if role != usual and sorted(role.lower()) == sorted(usual):
            raise spec.error(f"{quoted(role)} would be a role of the model's own", f"Did you mean `{usual}`?")
    if spec.count != 1:
        raise spec.error(f"a role is one token, and this makes {spec.count:,}")


def _loosely(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().strip(" .,;")


class _NamedTokens:
    """The tokens that the preset has named, by their loose spelling."""

    def __init__(self, numbering: Numbering) -> None:
        self._named = numbering.named
        self._by_spelling: dict[str, list[str]] = defaultdict(list)
        for text in self._named:
            self.add(text)

    def add(self, text: str) -> None:
        self._by_spelling[_loosely(text)].append(text)

    def refuse_near_miss(self, spec: Spec, text: str) -> None:
        """A new token that is all but one of these, in case, a stray full stop or the wrap."""
        if not isinstance(spec.entry.token, str) or not (loose := _loosely(text)):
            return
        wrapped = (_loosely(wrap.replace("{}", loose)) for wrap in (spec.layer.wrap or "{}", "<|{}|>", "<{}>"))
        alike = (other for form in (loose, *wrapped) for other in self._by_spelling.get(form, ()))
        if meant := next((other for other in alike if other in self._named), None):  # a slot may be renamed since
            hint = f"Did you mean {quoted(meant)}? If not, name the new token under `tokens` too"
            raise spec.error(f"{quoted(text)} would be a new token", hint)
