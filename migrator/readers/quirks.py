"""The ways in which a reader may treat a token otherwise than the flags that it shows."""

MATCHED_BEFORE = "matched before normalising"
MATCHED_AFTER = "matched after normalising"
DECODED_NORMALIZED = "decoded as normalised"
SKIPPED = "skipped on decoding"


def is_matched_twice(quirk: str) -> bool:
    """No single set of flags says this, so no file can state it."""
    return MATCHED_BEFORE in quirk and MATCHED_AFTER in quirk
