"""`id: free`: a new token takes the id of a reserved slot."""

from collections.abc import Collection

from migrator.preset.layers import Spec
from migrator.preset.numbering import Numbering
from migrator.wording import quoted


class FreeSlots:
    """Hands out reserved slots, but none that is in use: as a role, in a template, or by its name or id."""

    def __init__(
        self,
        numbering: Numbering,
        fill_names: list[str],
        names_in_use: Collection[str],
        ids_in_use: Collection[int],
        templates: str,
    ) -> None:
        self._numbering, self._fill_names, self._templates = numbering, fill_names, templates
        self._names_in_use, self._ids_in_use = names_in_use, ids_in_use
        self._highest_first: list[str] | None = None

    def give(self, spec: Spec, texts: list[str]) -> None:
        """A token that is there already keeps its id."""
        new = [text for text in texts if not (self._numbering.has(text) or text in self._numbering.spent)]
        if spec.entry.id != "free" or not new:
            return
        if self._highest_first is None:
            self._highest_first = self._find()[::-1]
        if len(new) > len(self._highest_first):
            cause = f"no reserved slot is left for {quoted(new[len(self._highest_first)])}"
            hint = "Leave `id` out to append it, or name the token that it replaces under `rename`"
            raise spec.error(cause, hint, "id")
        for text in new:
            self._numbering.take_slot(spec, self._highest_first.pop(), text)

    def _find(self) -> list[str]:
        in_use = {*self._numbering.roles.values(), *self._names_in_use}
        return [
            text
            for token_id, text in self._numbering.reserved_slots(self._fill_names)
            if text not in in_use and token_id not in self._ids_in_use and text not in self._templates
        ]
