"""The rules of `tokmig check`. Each is one module here, named after it, with a `RULE`."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from migrator.rules.support.rule import Rule


@cache
def registry() -> dict[str, Rule]:
    """Every rule by name, in the order that fixes run."""
    modules = [found.name for found in iter_modules(__path__) if not found.ispkg]
    rules = {name.replace("_", "-"): import_module(f"{__name__}.{name}").RULE for name in modules}
    return dict(sorted(rules.items(), key=lambda item: item[1].order))
