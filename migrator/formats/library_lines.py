"""`vocab.txt` and `merges.txt` as the `tokenizers` library reads them, to which transformers 5 leaves both.

Unlike Python, it ends no line at a lone carriage return.
"""

import re

from migrator.formats.folder import File
from migrator.formats.vocabulary import LineVocabulary, Merge, halves, marked_text

# Rust's white space is Python's, less four control characters.
_SPACE = r"[^\S\n\x1c-\x1f]"
_SPACE_AT_LINE_END = re.compile(rf"(?<!{_SPACE}){_SPACE}+$", re.MULTILINE)
# Starting from the line break makes this search several times quicker than the one above.
_BREAK_AFTER_SPACE = re.compile(rf"\n(?<={_SPACE}\n)")


def _text(file: File) -> str:
    return marked_text(file).replace("\r\n", "\n").removesuffix("\n")


def library_vocabulary(file: File) -> LineVocabulary:
    """The library drops white space from the end of each token."""
    text = _text(file) + "\n"
    if "\r" in text or _BREAK_AFTER_SPACE.search(text):
        return LineVocabulary(file, _SPACE_AT_LINE_END.sub("", text))
    return file.parsed(LineVocabulary)


def library_merges(file: File) -> list[Merge]:
    """A blank line gives a merge that fits no vocabulary, since the library refuses the file for it."""
    return [halves(line) for line in _text(file).split("\n") if not line.startswith("#version")]
