"""Expands a preset into tokens, in the order base, rename, tokens, roles, fill."""

from collections.abc import Iterator

from migrator.errors import did_you_mean
from migrator.formats import model_configs
from migrator.model import TokenSet
from migrator.preset.filling import fill
from migrator.preset.layers import Budget, Layer, Spec, last_with, latest
from migrator.preset.numbering import Numbering
from migrator.preset.roles import assign_roles
from migrator.preset.settings import settings_of
from migrator.readers.tokenizer import Tokenizer
from migrator.readers.transformers import quirks
from migrator.wording import quoted

Rename = tuple[Spec, Spec]


def expand(layers: list[Layer], base: Tokenizer | None) -> tuple[TokenSet, dict[str, str]]:
    """The tokens, and the renames (old to new) that the base's files need."""
    budget = Budget()
    entries = [budget.specs(layer, "tokens") for layer in layers]
    before = base.tokens if base else TokenSet()
    vocabulary = base.reading.vocabulary if base and base.has_vocabulary else None
    numbering = Numbering(before, vocabulary, latest(layers, "first_id"))
    settings = settings_of(layers)

    # A rename waits if its token is one that this very preset goes on to make.
    waiting: list[Rename] = []
    for layer, specs in zip(layers, entries, strict=True):
        waiting += [rename for rename in _renames(layer, budget) if not _try_rename(numbering, *rename)]
        _add(numbering, specs)
    waiting = [rename for rename in waiting if not _try_rename(numbering, *rename)]
    assign_roles(numbering, layers, settings)
    fill(numbering, layers, budget)
    for old, new in waiting:
        if not _try_rename(numbering, old, new):
            missing = next(text for text in old.texts() if not numbering.has(text))
            raise old.error(f"there is no token {quoted(missing)} to rename", did_you_mean(missing, numbering.tokens))

    if base and any(not reading.cls.rust for reading in base.readings.working.values()):
        _list_former_roles(numbering, before)
    ordered = numbering.in_order()
    usual_order = [*map(numbering.present_name, before.listed), *ordered]
    wanted_order = list(_list_order(numbering, layers))
    if base and quirks.counts_from_last_listed(base.reading.cls):
        last = list(map(numbering.present_name, before.listed[-1:]))
        usual_order = [text for text in usual_order if text not in last] + last
    stop = dict.fromkeys([*(_stops_of_base(numbering, base) if base else ()), *_stops(numbering, layers)])
    tokens = TokenSet(
        tokens={text: numbering.tokens[text] for text in ordered},
        ids=numbering.ids | {text: token_id for text in stop if (token_id := numbering.id_of(text)) is not None},
        roles=numbering.roles,
        listed=tuple(t for t in dict.fromkeys([*wanted_order, *usual_order]) if t in numbering.listed),
        stop=tuple(stop),
        settings={**before.settings, **settings},
        vocabulary_size=before.vocabulary_size if vocabulary else latest(layers, "first_id"),
    )
    return tokens, {old: new for new, old in numbering.renamed.items() if old != new}


def _list_former_roles(numbering: Numbering, base: TokenSet) -> None:
    """To a Python tokenizer, a token that has lost its role stays special only if it is listed."""
    for text in map(numbering.present_name, base.roles.values()):
        if text not in numbering.roles.values() and text not in numbering.named:
            numbering.listed.setdefault(text)


def _add(numbering: Numbering, specs: list[Spec]) -> None:
    seen: set[str] = set()
    for spec in specs:
        texts = spec.texts()
        for text in texts:
            if text in seen:
                raise spec.error(f"{quoted(text)} is named twice under `tokens`")
            seen.add(text)
        numbering.put(spec, texts)


def _renames(layer: Layer, budget: Budget) -> Iterator[Rename]:
    for key, item in layer.preset.rename.items():
        old, new = Spec(key, layer, "rename", key), budget.counted(Spec(item, layer, "rename", key))
        if old.count != new.count:
            raise new.error(f"{old.count:,} old names and {new.count:,} new ones do not pair up")
        yield old, new


def _try_rename(numbering: Numbering, old: Spec, new: Spec) -> bool:
    olds, news = old.texts(), new.texts()
    if not all(map(numbering.has, olds)):
        return False
    for pair in zip(olds, news, strict=True):
        numbering.rename(new, *pair)
    numbering.put(new, news)
    return True


def _stops_of_base(numbering: Numbering, base: Tokenizer) -> Iterator[str]:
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
            if not numbering.has(text):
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
            if text is None:
                cause = f"`list_order` names {quoted(forms[1])}, which is not a listed token"
                raise spec.error(cause, did_you_mean(forms[1], numbering.listed))
            yield text
