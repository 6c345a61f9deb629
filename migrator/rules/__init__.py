"""The rules of `tokmig check`. Each is one module here, named after it, with a `RULE`."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from migrator.rules.rule import Rule


@cache
def registry() -> dict[str, Rule]:
    """Every rule by name, in the order that fixes run."""
    modules = {found.name: import_module(f"{__name__}.{found.name}") for found in iter_modules(__path__)}
    rules = {name.replace("_", "-"): module.RULE for name, module in modules.items() if hasattr(module, "RULE")}
    return dict(sorted(rules.items(), key=lambda item: item[1].order))
