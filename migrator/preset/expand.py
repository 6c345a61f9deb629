"""Expands a preset into tokens, in the order base, rename, tokens, roles, fill."""

from collections.abc import Iterator

from migrator.errors import did_you_mean
from migrator.files import model_configs
from migrator.loaders import quirks
from migrator.model import TokenSet
from migrator.preset.filling import fill
from migrator.preset.layers import Budget, Layer, Spec, last_with, latest
from migrator.preset.ledger import Ledger
from migrator.preset.roles import assign_roles
from migrator.preset.settings import settings_of
from migrator.tokenizer import Tokenizer
from migrator.wording import quoted

Rename = tuple[Spec, Spec]


def expand(layers: list[Layer], base: Tokenizer | None) -> tuple[TokenSet, dict[str, str]]:
    """The tokens, and the renames (old to new) that the base's files need."""
    budget = Budget()
    entries = [budget.specs(layer, "tokens") for layer in layers]
    before = base.tokens if base else TokenSet()
    vocabulary = base.reading.vocabulary if base and base.has_vocabulary else None
    ledger = Ledger(before, vocabulary, latest(layers, "first_id"))
    settings = settings_of(layers)

    # A rename waits if its token is one that this very preset goes on to make.
    waiting: list[Rename] = []
    for layer, specs in zip(layers, entries, strict=True):
        waiting += [rename for rename in _renames(layer, budget) if not _try_rename(ledger, *rename)]
        _add(ledger, specs)
    waiting = [rename for rename in waiting if not _try_rename(ledger, *rename)]
    assign_roles(ledger, layers, settings)
    fill(ledger, layers, budget)
    for old, new in waiting:
        if not _try_rename(ledger, old, new):
            missing = next(text for text in old.texts() if not ledger.has(text))
            raise old.error(f"there is no token {quoted(missing)} to rename", did_you_mean(missing, ledger.tokens))

    if base and any(not reading.cls.rust for reading in base.readings.working.values()):
        _list_former_roles(ledger, before)
    ordered = ledger.in_order()
    usual_order = [*map(ledger.present_name, before.listed), *ordered]
    wanted_order = list(_list_order(ledger, layers))
    if base and quirks.counts_from_last_listed(base.reading.cls):
        last = list(map(ledger.present_name, before.listed[-1:]))
        usual_order = [text for text in usual_order if text not in last] + last
    stop = dict.fromkeys([*(_stops_of_base(ledger, base) if base else ()), *_stops(ledger, layers)])
    tokens = TokenSet(
        tokens={text: ledger.tokens[text] for text in ordered},
        ids=ledger.ids | {text: token_id for text in stop if (token_id := ledger.id_of(text)) is not None},
        roles=ledger.roles,
        listed=tuple(t for t in dict.fromkeys([*wanted_order, *usual_order]) if t in ledger.listed),
        stop=tuple(stop),
        settings={**before.settings, **settings},
        vocabulary_size=before.vocabulary_size if vocabulary else latest(layers, "first_id"),
    )
    return tokens, {old: new for new, old in ledger.renamed.items() if old != new}


def _list_former_roles(ledger: Ledger, base: TokenSet) -> None:
    """To a Python tokenizer, a token that has lost its role stays special only if it is listed."""
    for text in map(ledger.present_name, base.roles.values()):
        if text not in ledger.roles.values() and text not in ledger.named:
            ledger.listed.setdefault(text)


def _add(ledger: Ledger, specs: list[Spec]) -> None:
    seen: set[str] = set()
    for spec in specs:
        texts = spec.texts()
        for text in texts:
            if text in seen:
                raise spec.error(f"{quoted(text)} is named twice under `tokens`")
            seen.add(text)
        ledger.put(spec, texts)


def _renames(layer: Layer, budget: Budget) -> Iterator[Rename]:
    for key, item in layer.preset.rename.items():
        old, new = Spec(key, layer, "rename", key), budget.counted(Spec(item, layer, "rename", key))
        if old.count != new.count:
            raise new.error(f"{old.count:,} old names and {new.count:,} new ones do not pair up")
        yield old, new


def _try_rename(ledger: Ledger, old: Spec, new: Spec) -> bool:
    olds, news = old.texts(), new.texts()
    if not all(map(ledger.has, olds)):
        return False
    for pair in zip(olds, news, strict=True):
        ledger.rename(new, *pair)
    ledger.put(new, news)
    return True


def _stops_of_base(ledger: Ledger, base: Tokenizer) -> Iterator[str]:
    """An eos that loses its role goes on ending generation, if it did."""
    eos = base.tokens.roles.get("eos", "")
    did_stop = base.tokens.ids.get(eos) in model_configs.stop_ids(base.folder)
    if did_stop and ledger.present_name(eos) != ledger.roles.get("eos"):
        yield ledger.present_name(eos)
    yield from map(ledger.present_name, base.tokens.stop)


def _stops(ledger: Ledger, layers: list[Layer]) -> Iterator[str]:
    budget = Budget()
    for spec in [spec for layer in layers for spec in budget.specs(layer, "stop")]:
        for text in map(ledger.present_name, spec.texts()):
            if not ledger.has(text):
                raise spec.error(
                    f"`stop` names {quoted(text)}, which is not a token", did_you_mean(text, ledger.tokens)
                )
            yield text


def _list_order(ledger: Ledger, layers: list[Layer]) -> Iterator[str]:
    """A bare name may be given with its wrap or without."""
    layer = last_with(layers, "list_order")
    for spec in Budget().specs(layer, "list_order") if layer else ():
        for forms in zip(spec.texts(wrapped=False), spec.texts(), strict=True):
            text = next((text for text in map(ledger.present_name, forms) if text in ledger.listed), None)
            if text is None:
                cause = f"`list_order` names {quoted(forms[1])}, which is not a listed token"
                raise spec.error(cause, did_you_mean(forms[1], ledger.listed))
            yield text
