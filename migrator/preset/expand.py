"""Expands a preset over its base into tokens, roles and settings."""

from collections.abc import Iterator
from typing import NamedTuple

from migrator.errors import did_you_mean
from migrator.formats import model_configs
from migrator.model import TokenSet
from migrator.preset import removal
from migrator.preset.layers import Budget, Layer, last_with, latest
from migrator.preset.numbering import Numbering
from migrator.preset.stacking import Stack
from migrator.readers.llama_cpp.tokenizer import AnyTokenizer
from migrator.readers.tokenizer import Tokenizer
from migrator.readers.transformers.families import family_of
from migrator.wording import quoted


class Expansion(NamedTuple):
    """`renames` (old to new) are those that the base's files need."""

    tokens: TokenSet
    renames: dict[str, str]
    initial_words: dict[str, str]
    notes: list[str]


def expansion_of(layers: list[Layer], base: AnyTokenizer | None) -> Expansion:
    stack = Stack(layers, base)
    numbering, before = stack.numbering, base.tokens if base else TokenSet()
    has_vocabulary = base is not None and base.has_vocabulary
    if isinstance(base, Tokenizer) and any(not reading.cls.rust for reading in base.readings.working.values()):
        _list_former_roles(numbering, before)
    ordered = numbering.in_order()
    usual_order = [*map(numbering.present_name, before.listed), *ordered]
    wanted_order = list(_list_order(numbering, layers))
    if isinstance(base, Tokenizer) and family_of(base.reading.cls).counts_from_last_listed:
        last = list(map(numbering.present_name, before.listed[-1:]))
        usual_order = [text for text in usual_order if text not in last] + last
    stops = [*(_stops_of_base(numbering, base) if base else ()), *_stops(numbering, layers)]
    stop = dict.fromkeys(text for text in stops if not numbering.is_removed(text))
    tokens = TokenSet(
        tokens={text: numbering.tokens[text] for text in ordered},
        ids=numbering.ids | {text: token_id for text in stop if (token_id := numbering.id_of(text)) is not None},
        roles=numbering.roles,
        listed=tuple(t for t in dict.fromkeys([*wanted_order, *usual_order]) if t in numbering.listed),
        stop=tuple(stop),
        settings={**before.settings, **stack.settings},
        vocabulary_size=before.vocabulary_size if has_vocabulary else latest(layers, "first_id"),
    )
    removal.refuse_if_needed(numbering, tokens, base)
    renames = {old: new for new, old in numbering.renamed.items() if old != new}
    notes = [*removal.notes(numbering), *(() if has_vocabulary else _on_first_id(layers))]
    return Expansion(tokens, renames, numbering.initial_words, notes)


def _on_first_id(layers: list[Layer]) -> Iterator[str]:
    given = [layer.preset.first_id for layer in layers if layer.preset.first_id is not None]
    if len(set(given)) > 1:
        yield f"the parent's tokens start at {given[-1]}, not {given[0]}; leave `first_id` out to keep their ids"


def _list_former_roles(numbering: Numbering, base: TokenSet) -> None:
    """To a Python tokenizer, a token that has lost its role stays special only if it is listed."""
    of_base = [text for text in map(numbering.present_name, base.roles.values()) if text not in numbering.named]
    for text in (*of_base, *numbering.only_in_roles):
        if text in numbering.tokens and text not in numbering.roles.values():
            numbering.listed.setdefault(text)


def _stops_of_base(numbering: Numbering, base: AnyTokenizer) -> Iterator[str]:
    """An eos that loses its role goes on ending generation, if it did."""
    eos = base.tokens.roles.get("eos", "")
    did_stop = base.tokens.ids.get(eos) in model_configs.stop_ids(base.folder)
    if did_stop and numbering.present_name(eos) != numbering.roles.get("eos"):
        yield numbering.present_name(eos)
    yield from map(numbering.present_name, base.tokens.stop)


def _stops(numbering: Numbering, layers: list[Layer]) -> Iterator[str]:
    budget = Budget()
    for spec in [spec for layer in layers for spec in budget.specs(layer, "stop")]:
        for text in map(numbering.present_name, spec.texts()):
            if not (numbering.has(text) or numbering.is_removed(text)):
                raise spec.error(
                    f"`stop` names {quoted(text)}, which is not a token", did_you_mean(text, numbering.tokens)
                )
            yield text


def _list_order(numbering: Numbering, layers: list[Layer]) -> Iterator[str]:
    """A bare name may be given with its wrap or without."""
    layer = last_with(layers, "list_order")
    for spec in Budget().specs(layer, "list_order") if layer else ():
        for forms in zip(spec.texts(wrapped=False), spec.texts(), strict=True):
            text = next((text for text in map(numbering.present_name, forms) if text in numbering.listed), None)
            if text is None and any(map(numbering.is_removed, forms)):
                continue
            if text is None:
                cause = f"`list_order` names {quoted(forms[1])}, which is not a listed token"
                raise spec.error(cause, did_you_mean(forms[1], numbering.listed))
            yield text
