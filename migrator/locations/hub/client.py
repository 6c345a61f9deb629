"""Calls to the Hub that wait out rate limits and short outages, and fail in a user's words."""

import re
import sys
import time
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any, TypeVar

from huggingface_hub import errors, get_token
from huggingface_hub.utils import disable_progress_bars  # type: ignore[attr-defined]

from migrator.errors import HubError, TokmigError
from migrator.locations import interrupts

T = TypeVar("T")

# By status: a rate limit always ends, but an outage may not.
_ATTEMPTS = {429: 10, 500: 4, 502: 4, 503: 4, 504: 4}
_LONGEST_WAIT_SECONDS = 330  # the Hub's limits are per five minutes
NO_SUCH_REVISION = "there is no such revision"
_LOG_IN = "log in with `hf auth login` or set HF_TOKEN"


def patiently(call: Callable[[], T], place: str, changes_the_hub: bool = False) -> T:
    """Ctrl-C does not break off a call that `changes_the_hub`, since its outcome must be reported."""
    disable_progress_bars()
    attempt = 0
    while True:
        try:
            with nullcontext() if changes_the_hub else interrupts.allowed():
                return call()
        except TokmigError:
            raise
        except Exception as error:
            response = _response_of(error)
            status = getattr(response, "status_code", 0)
            attempt += 1
            if attempt >= _ATTEMPTS.get(status, 1):
                raise _explained(error, response, place) from None
            wait = min(_asked_wait(response) or 2**attempt, _LONGEST_WAIT_SECONDS)
            reason = "The Hub's rate limit is reached" if status == 429 else f"The Hub answered {status}"
            print(f"{reason}; waiting {wait} s", file=sys.stderr)
            with interrupts.allowed():
                time.sleep(wait)


def _response_of(error: BaseException | None) -> Any:
    """A download wraps the error that has the response in another."""
    while error is not None and getattr(error, "response", None) is None:
        error = error.__cause__
    return getattr(error, "response", None)


def _asked_wait(response: Any) -> int | None:
    headers = response.headers
    asked = re.fullmatch(r"(\d+)", headers.get("Retry-After", "")) or re.search(
        r"\bt=(\d+)", headers.get("RateLimit", "")
    )
    return int(asked[1]) if asked else None


def _explained(error: Exception, response: Any, place: str) -> HubError:
    """The error's own text is left out where it may quote a request, and so the token."""
    if isinstance(error, errors.GatedRepoError):
        return HubError("this repository is gated", place, f"Ask for access on its page, then {_LOG_IN}")
    if isinstance(error, errors.RepositoryNotFoundError):
        return HubError("there is no such repository, or it is private", place, f"Check the name, or {_LOG_IN}")
    if isinstance(error, errors.RevisionNotFoundError):
        return HubError(NO_SUCH_REVISION, place)
    if isinstance(error, errors.HFValidationError):
        return HubError("this is not a repository name", place, "Write hf://org/name")
    if isinstance(error, errors.OfflineModeIsEnabled):
        return HubError("HF_HUB_OFFLINE is set", place, "Unset it, or name a folder")
    if response is None:
        return HubError(f"the Hub could not be reached ({type(error).__name__})", place, "Check the connection")
    said = str(getattr(error, "server_message", None) or "")
    said = said.replace(token, "***") if (token := get_token()) else said
    hint = f"Check your access, or {_LOG_IN}" if response.status_code in (401, 403) else ""
    return HubError(f"the Hub answered {response.status_code}{f' ({said[:200]})' if said else ''}", place, hint)
