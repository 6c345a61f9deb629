"""What two folders say beyond their readings: stop ids, the model's configs, and files that are not modelled."""

import zlib

from migrator.compare.differences import Unequal
from migrator.formats import model_configs, names
from migrator.formats.folder import Folder, same_bytes

_READ_BY_LOADERS = frozenset(
    {*names.MARKERS, names.VOCAB_JSON, names.VOCAB_TXT, names.MERGES, *names.SENTENCEPIECE_NAMES}
)


def unequal_files(old: Folder, new: Folder) -> Unequal:
    rows = Unequal()
    for name in {**old.files, **new.files}:
        if name in _READ_BY_LOADERS or name.endswith(".jinja") or same_bytes(old.files.get(name), new.files.get(name)):
            continue
        if name == names.PROCESSOR_TEMPLATE:
            rows.add("template", *({name: folder.json(name)} for folder in (old, new)))
        elif name.endswith("config.json"):
            rows.add("model setting", *({f"{name}: {k}": v for k, v in one.json(name).items()} for one in (old, new)))
            rows.add("stop", *({"stop ids": model_configs.stop_ids(folder)} for folder in (old, new)))
        else:
            rows.add(
                "file", *({name: f"{zlib.crc32(one[name].data):08x}"} if name in one else {} for one in (old, new))
            )
    return rows
