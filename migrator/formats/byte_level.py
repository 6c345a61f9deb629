"""The alphabet of a byte-level vocabulary, which spells each byte as one letter."""

# A byte that prints is its own Latin-1 letter. The others are the letters from U+0100 on.
_UNPRINTABLE = [*range(33), *range(127, 161), 173]
_LETTER_OF = {byte: 256 + index for index, byte in enumerate(_UNPRINTABLE)}
_BYTE_OF = {chr(_LETTER_OF.get(byte, byte)): byte for byte in range(256)}


def spelt(data: bytes) -> str:
    return data.decode("latin-1").translate(_LETTER_OF)


def is_taken_for_other_bytes(text: str) -> bool:
    """A byte-level decoder passes a token through as it is only if some letter of it is outside the alphabet."""
    return not text.isascii() and all(letter in _BYTE_OF for letter in text)


def bytes_of(spelling: str) -> bytes:
    return bytes(_BYTE_OF[letter] for letter in spelling)
