"""Why a loader cannot read a folder."""

from enum import Enum, auto

from migrator.formats import names


class Cause(Enum):
    CLASS_MISSING = auto()
    CLASS_UNKNOWN = auto()
    CLASS_UNPORTABLE = auto()
    OWN_CODE = auto()
    NO_VOCABULARY = auto()
    FILES_MISSING = auto()
    MERGE_PAIRS = auto()
    NEW_FORMAT = auto()
    EXTRA_LIST = auto()
    MAP_OBJECTS = auto()
    UNTYPED_OBJECT = auto()
    NULL_SETTING = auto()
    METHOD_NAME = auto()
    DEAD_PATH = auto()
    PREFIX_NEEDS_MODEL = auto()
    BAD_SETTING = auto()
    WRONG_PIPELINE = auto()
    MODEL_CONFIG = auto()
    ENCODING = auto()
    MISNUMBERED = auto()


class LoadFailure(Exception):
    """Raised where the loader itself would raise. `key` is the config key at fault, if one is."""

    def __init__(self, cause: Cause, text: str, file: str = names.CONFIG, key: str = "") -> None:
        super().__init__(cause, text, file, key)
        self.cause, self.text, self.file, self.key = cause, text, file, key

    def __str__(self) -> str:
        return self.text
