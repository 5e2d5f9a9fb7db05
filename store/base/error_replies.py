"""What a model's endpoint said went wrong, in a form that is fit to store and to show."""

import re
from collections.abc import Iterable
from typing import Any

from store.base.secrets import redacted
from store.base.text import one_line, shortened

_LONGEST_READ = 4000
_LONGEST_SHOWN = 300
# Servers quote a wrong key in part, so this much of one counts as the key.
_PIECE = 12
_WORD = re.compile(r"""[^\s'"]+""")
_TITLE = re.compile(r"<title>([^<]*)", re.IGNORECASE)


def error_in(reply: Any) -> tuple[Any, int | None]:
    """Return the error in a reply, if any, and the HTTP status that it names. Gateways send these as 200."""
    match reply:
        case {"error": error} if error:
            pass
        case {"choices": [{"error": error}, *_]} if error:
            pass
        case {"object": "error"}:
            error = reply
        case _:
            return None, None
    code = str(error.get("code")) if isinstance(error, dict) else ""
    return error, int(code) if re.fullmatch(r"[45][0-9]{2}", code) else None


def words_of(error: Any, depth: int = 0) -> str:
    """Return only an error's message and its parameter, since other fields may repeat the request."""
    if isinstance(error, str):
        title = _TITLE.search(error[:_LONGEST_READ])
        return title[1] if title else error
    if depth > 4 or not isinstance(error, dict | list):
        return ""
    if isinstance(error, list):
        return "; ".join(filter(None, (words_of(each, depth + 1) for each in error[:3])))
    found = (words_of(error.get(key), depth + 1) for key in ("message", "error", "detail", "msg", "code"))
    message, parameter = next(filter(None, found), ""), error.get("param")
    return f"{message} ({parameter})" if isinstance(parameter, str) and parameter not in message else message


def fit_to_repeat(text: str, secrets: Iterable[str]) -> str:
    """Return one short line without `secrets`, parts of them, or anything that looks like a credential."""
    patterns = [r"\*{3}"]
    for secret in secrets:
        pieces = [re.escape(secret[at : at + _PIECE]) for at in range(len(secret) - _PIECE + 1)]
        patterns += pieces or [rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])"]
    telling = re.compile("|".join(patterns))
    marked = telling.sub("***", redacted(text[:_LONGEST_READ]))
    hidden = _WORD.sub(lambda word: "[redacted]" if "***" in word[0] else word[0], marked)
    return shortened(one_line(hidden), _LONGEST_SHOWN).rstrip(".: ")
