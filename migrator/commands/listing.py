"""`tokmig list`."""

from migrator import resources, rules, targets
from migrator.preset import layers


def listing(kind: str) -> list[dict[str, str]]:
    """What is available: `presets`, `targets` or `rules`."""
    if kind == "presets":
        about = {name: layers.load(str(path))[-1].preset.description for name, path in resources.presets().items()}
        return [{"name": name, "summary": summary or ""} for name, summary in about.items()]
    if kind == "targets":
        return [{"name": name, "summary": targets.summary(name)} for name in targets.NAMES]
    found = {name: rules.registry()[name] for name in sorted(rules.registry())}
    return [
        {
            "name": name,
            "severity": rule.severity,
            "fix": rule.fix_mode,
            "summary": rule.summary,
        }
        for name, rule in found.items()
    ]
