"""What a failed download leaves in a file's place. In a format where any text is valid, no parser would notice."""

import re

from migrator.errors import FileError
from migrator.formats import jsontext
from migrator.formats.folder import File

_AGAIN = "Download or copy it again"
_DOCTYPE = re.compile(r"\s*<!doctype html", re.IGNORECASE)
_HTML_TAG = re.compile(r"\s*<html[\s>]", re.IGNORECASE)


def _is_web_page(text: str) -> bool:
    """A vocabulary may start with the token `<html>`, so that alone does not tell."""
    return bool(_DOCTYPE.match(text) or (_HTML_TAG.match(text) and text.rstrip().lower().endswith("</html>")))


def refuse_pointer(file: File) -> None:
    if file.is_pointer:
        raise jsontext.pointer_error(file.place)


def is_empty(file: File) -> bool:
    return not file.text or file.text.isspace()


def refuse_empty(file: File) -> None:
    if is_empty(file):
        raise FileError("the file is empty", f"{file.place}:1", _AGAIN)


def refuse_stand_in(file: File) -> None:
    """Refuses a Git LFS pointer and an HTML page."""
    refuse_pointer(file)
    if _is_web_page(file.text):
        raise FileError("this is an HTML page, not the file itself", f"{file.place}:1", _AGAIN)


def refuse_failed_download(file: File) -> None:
    refuse_stand_in(file)
    refuse_empty(file)
