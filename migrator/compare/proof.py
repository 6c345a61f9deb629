"""The proof that planned files mean, to every loader, what they should."""

from collections.abc import Collection

from migrator.compare.differences import Difference, merged
from migrator.compare.readings import unequal
from migrator.errors import ProofError, TokmigError
from migrator.formats import names
from migrator.formats.folder import Folder
from migrator.readers.transformers.loader_reading import Readings
from migrator.readers.transformers.versions import (
    LOADERS,
    Loader,
)
from migrator.wording import some


def noticed(
    before: Readings, after: Readings, loaders: Collection[Loader] = LOADERS, ignore: Collection[str] = ()
) -> list[Difference]:
    """All that changes for those of `loaders` that could read the folder before, apart from the aspects in `ignore`."""
    found = {}
    for loader, old in before.loaded.items():
        if loader not in loaders:
            continue
        if loader in after.loaded:
            found[loader.name] = unequal(old, after.loaded[loader]).without(ignore).differences()
        else:
            found[loader.name] = [Difference("loading", "loading", "", f"fails: {after.failures[loader]}")]
    return merged(found)


def refuse(differences: Collection[object], place: str, hint: str = "") -> None:
    if differences:
        cause = f"the proof failed, so nothing was written: {some(map(str, differences), most=3)}"
        raise ProofError(cause, place, hint)


def refuse_config_beside_adapter(old: Folder, new: Folder) -> None:
    if names.ADAPTER_CONFIG in old and names.CONFIG not in old and names.CONFIG in new:
        cause = f"PEFT would resize the model's embeddings if it found a {names.CONFIG} beside this adapter"
        raise TokmigError(cause, old.place, "Work on the base model instead")
