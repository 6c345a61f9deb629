"""The presets and templates that ship with tokmig."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel holds them inside the package; a checkout, beside it.
_HOME = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent


def presets() -> dict[str, Path]:
    return {path.stem: path for path in sorted((_HOME / "presets").glob("*.yaml"))}


def chat_templates() -> dict[str, Path]:
    return {path.stem: path for path in sorted((_HOME / "templates" / "chat").glob("*.jinja"))}


def target_template(name: str) -> str:
    return (_HOME / "templates" / f"{name}.j2").read_text("utf-8")
