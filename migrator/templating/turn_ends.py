"""Finds the markers with which a chat template ends the assistant's turn, and those that lie inside it."""

import re
from collections.abc import Collection, Iterable
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from migrator.templating.chat import TriedTemplate
from migrator.templating.samples import ARGUMENT, FOLLOW_UP, QUESTION, REMARK, REPLY, SECOND_ARGUMENT, THOUGHT
from migrator.templating.token_text import any_of

_OPENS_A_RESULT = re.compile(r"observation|tool.?(response|result|output)", re.IGNORECASE)


class TurnEnd(NamedTuple):
    marker: str
    # It ends a tool call; otherwise, an ordinary reply.
    of_call: bool = False
    # Stopping on it cuts nothing off that the model has yet to say.
    is_safe: bool = True
    # It opens the tool's turn, and the template alone does not show whether the model or the server writes it.
    opens_result: bool = False


class TurnEnds:
    """`markers` are the tokens that the template prints."""

    def __init__(self, tried: TriedTemplate, markers: Iterable[str], eos: str | None = None) -> None:
        self._texts, self._finder, self._eos = tried.texts, any_of(markers), eos

    def _printed(self, sample: str, after: str, before: str = "") -> str:
        """What the sample prints after one thing that is said, up to another or to its end."""
        _, found, rest = self._texts.get(sample, "").rpartition(after)
        if before:
            return rest.partition(before)[0] if found and before in rest else ""
        return rest if found else ""

    def _markers(self, sample: str, after: str, before: str = "") -> list[str]:
        return self._finder.findall(self._printed(sample, after, before))

    @cached_property
    def _after_question(self) -> list[str]:
        """What closes the user's turn, if anything does, and then the generation prompt."""
        return self._markers("generation prompt", QUESTION)

    @cached_property
    def after_reasoning(self) -> list[str]:
        """The markers between the model's reasoning and its answer."""
        return self._markers("reasoning", THOUGHT, REPLY)

    @cached_property
    def inner(self) -> set[str]:
        """The markers that the model itself writes before its answer. None of them may stop it."""
        header = self._markers("plain", QUESTION, REPLY)
        prompted = _shared_start(header, self._after_question)
        return {*header[len(prompted) :], *self.after_reasoning}

    def _closing(self, markers: list[str]) -> list[str]:
        """Some templates open the next turn even where no generation prompt is asked for."""
        after_reply = self._printed("plain", REPLY).rstrip()
        if self._printed("second turn", REPLY, FOLLOW_UP).startswith(after_reply):
            return markers
        opening = set(self._after_question[1:]) - {*self._after_question[:1], self._eos}
        return markers[:1] + list(takewhile(lambda marker: marker not in opening, markers[1:]))

    @cached_property
    def reply_closers(self) -> list[str]:
        """The markers that close a reply. A stop id among them ends it."""
        # A template that is only for tools may refuse the plain sample.
        last = self._markers("plain" if "plain" in self._texts else "tool result", REPLY)
        # What follows only the last turn, such as a final eos, the model may not write in mid-conversation.
        always = _shared_start(last, self._markers("second turn", REPLY, FOLLOW_UP))
        return self._closing(always or last)

    @cached_property
    def reply_end(self) -> TurnEnd | None:
        return self._best(self.reply_closers) if self.reply_closers else None

    def _best(self, closers: list[str]) -> TurnEnd:
        before_call = self._markers("two tool calls", REMARK, ARGUMENT)
        safe = [marker for marker in closers if marker not in self.inner]
        choices = [marker for marker in safe if marker not in before_call] or safe or closers
        preferred = (marker for marker in (self._eos, *self._after_question[:1]) if marker and marker in choices)
        return TurnEnd(next(preferred, choices[-1]), is_safe=bool(safe))

    def _call_end(self, stops: Collection[str]) -> TurnEnd | None:
        closers = self._markers("tool call", ARGUMENT)
        if self.reply_end is None or any(marker in stops or marker == self.reply_end.marker for marker in closers):
            return None
        printed = self._printed("tool call", ARGUMENT).rstrip()
        if not (closers and printed.endswith(closers[-1])):
            return None
        marker = self._closing(closers)[-1]
        cuts_off = {*self.inner, *self._markers("two tool calls", REMARK, SECOND_ARGUMENT)}
        return TurnEnd(marker, True, marker not in cuts_off, bool(_OPENS_A_RESULT.search(marker)))

    def missing(self, stops: Collection[str]) -> list[TurnEnd]:
        """The ends of turn that generation runs past, where it stops on the tokens in `stops`."""
        reply_stops = any(marker in stops for marker in self.reply_closers)
        return [end for end in (None if reply_stops else self.reply_end, self._call_end(stops)) if end]

    def premature(self, stops: Collection[str]) -> list[str]:
        """Those of `stops` that end the reasoning, in a template that has another marker to end the turn."""
        if self.reply_end is None or not self.reply_end.is_safe:
            return []
        return [marker for marker in dict.fromkeys(self.after_reasoning) if marker in stops]


def _shared_start(one: list[str], other: list[str]) -> list[str]:
    return [first for first, _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))]
