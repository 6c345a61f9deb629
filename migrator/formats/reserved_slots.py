"""Tells a reserved slot by its name."""

import re

# Names for ids that a release holds back: <|reserved_7|>, [unused0], <SPECIAL_20>, [control_8], <|extra_3|>.
_SLOT = re.compile(
    r"(?![<\[]extra_id_)[<\[][|｜]?\W?(?:\w*?[_▁-])?(reserved|unused|place[_▁]?holder|dummy|spare|special|control|extra|pad|madeupword)"
    r"[a-z_▁ -]*\d+(_token)?[|｜]?[>\]]|madeupword\d+",
    re.IGNORECASE,
)


def is_reserved_slot(text: str) -> bool:
    return len(text) < 80 and _SLOT.fullmatch(text) is not None
