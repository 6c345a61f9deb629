"""tokmig's jobs as typed functions. Each is imported when it is first used, to keep the command quick to start."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from migrator.commands.check import check
    from migrator.commands.extract import extract
    from migrator.commands.generate import generate
    from migrator.commands.migrate import migrate
    from migrator.commands.release_notes import release_notes
    from migrator.commands.rename import rename
    from migrator.commands.show import show
    from migrator.commands.undo import undo
    from migrator.commands.verify import verify
    from migrator.errors import TokmigError
    from migrator.results import Finding, Result

__version__ = "0.3.0"
__all__ = [
    "Finding",
    "Result",
    "TokmigError",
    "check",
    "extract",
    "generate",
    "migrate",
    "release_notes",
    "rename",
    "show",
    "undo",
    "verify",
]

_HOMES = {"Finding": "results", "Result": "results", "TokmigError": "errors"}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, f'commands.{name}')}"), name)
