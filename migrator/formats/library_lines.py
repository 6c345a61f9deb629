"""`vocab.txt` and `merges.txt` as the `tokenizers` library reads them, to which transformers 5 leaves both.

Unlike Python, it ends no line at a lone carriage return.
"""

from migrator.formats.folder import File
from migrator.formats.vocabulary import LineVocabulary, Merge, halves, marked_text

# Rust's white space, less the line break. Python's has four more control characters.
_SPACES = "\t\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))


def _text(file: File) -> str:
    return marked_text(file).replace("\r\n", "\n").removesuffix("\n")


def is_one_line(file: File) -> bool:
    """Whether carriage returns alone end the lines, so that the library reads them all as one."""
    return b"\r" in file.data and "\r" in (text := file.text.strip()) and "\n" not in text


def library_vocabulary(file: File) -> LineVocabulary:
    """The library drops white space from the end of each token."""
    text = marked_text(file) + "\n"
    spaces = [space for space in _SPACES if space in text]  # most files have none, and this search is the quick one
    if "\r" in spaces or any(f"{space}\n" in text for space in spaces):
        return LineVocabulary(file, "".join(f"{line.rstrip(_SPACES)}\n" for line in _text(file).split("\n")))
    return file.parsed(LineVocabulary)


def library_merges(file: File) -> list[Merge]:
    """A blank line gives a merge that fits no vocabulary, since the library refuses the file for it."""
    lines = _text(file).split("\n") if file.data else []
    return [halves(line) for line in lines if not line.startswith("#version")]
