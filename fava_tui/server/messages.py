"""What a message must be before the SDK parses it, and the error reply that says why one is not."""

import json
import re
from itertools import islice
from typing import Any

import mcp_types as types

from store.base import limits
from store.base.limits import Limit

# Parsed, each of these takes about a kilobyte, however short it is. The largest metadata has 65,000.
PARTS = Limit("The request", 100_000, "strings, brackets and commas")
NESTING = Limit("The request's nesting", 150, "levels")
END_BYTES = 1000

_STRING = rb'"(?:[^"\\]++|\\.)*+"'
_PART = re.compile(_STRING + rb"?|[\[\]{},]", re.DOTALL)
_ID = rb'"id"\s*+:\s*+(-?[1-9]\d{0,17}|0|"[^"\\\x00-\x1f]{0,200}")\s*+'
_ID_HERE = re.compile(_ID + rb"(?=[,}])")
_ID_AT_END = re.compile(_ID + rb"(?:,\s*+%b\s*+:\s*+%b\s*+)*+\}\s*+\Z" % (_STRING, _STRING))


def refusal_of(data: bytes) -> types.JSONRPCError | None:
    """Return the error reply, or None if the SDK can take the message. A reply repeats only the id."""
    found_id, parts, depth = _outline(data)
    for limit, size in ((PARTS, parts), (NESTING, depth)):
        if size > limit.most:
            return _over(limit, found_id or _id_at_end(data))
    try:
        message = json.loads(data.decode())
    except UnicodeDecodeError as error:
        cause = f"it is not UTF-8 at byte {error.start:,}"
    except json.JSONDecodeError as error:
        cause = f"{error.msg.removesuffix(' at')} at character {error.pos:,}"
    except ValueError:
        cause = "it holds a number with thousands of digits"
    else:
        return _refusal_of_parsed(message, found_id)
    return _error(types.PARSE_ERROR, f"The request is not valid JSON: {cause}.", found_id)


def too_large(start: bytes, end: bytes) -> types.JSONRPCError:
    """Return the error reply for a message so large that only its two ends were kept."""
    return _over(limits.REQUEST, _outline(start)[0] or _id_at_end(end))


def _refusal_of_parsed(message: Any, found_id: bytes | None) -> types.JSONRPCError | None:
    match message:
        case {"method": str(method)} if method.startswith("notifications/") or "id" not in message:
            return None
        case {"result": _} | {"error": _} if "method" not in message:
            return None
        case dict():
            cause = _fault_in_request(message)
        case _:
            cause = "it must be one JSON object, and batches are not supported"
    if cause:
        return _error(types.INVALID_REQUEST, f"The request is not valid: {cause}.", found_id)
    try:
        json.dumps(message, ensure_ascii=False).encode()
    except UnicodeEncodeError as error:
        half = f"\\u{ord(error.object[error.start]):04x}"
        cause = f"The request holds the lone surrogate {half}, which is half of a character."
        return _error(types.PARSE_ERROR, f"{cause} Send the whole character, or leave it out.", found_id)
    return None


def _fault_in_request(message: dict[str, Any]) -> str | None:
    if message.get("jsonrpc") != "2.0":
        return 'jsonrpc must be "2.0"'
    if not isinstance(message.get("method"), str):
        return "method must be a string"
    if type(message["id"]) not in (int, str):
        return "id must be a string or a whole number"
    return None if isinstance(message.get("params"), dict | None) else "params must be an object"


def _outline(data: bytes) -> tuple[bytes | None, int, int]:
    """Return the top-level id, the number of parts and the deepest nesting, without parsing."""
    found_id, parts, depth, deepest = None, 0, 0, 0
    for part in islice(_PART.finditer(data), PARTS.most + 1):
        first, parts = data[part.start()], parts + 1
        depth += (first in b"[{") - (first in b"]}")
        deepest = max(deepest, depth)
        if depth == 1 and (found := _ID_HERE.match(data, part.start())):
            found_id = found[1]
    return found_id, parts, deepest


def _id_at_end(data: bytes) -> bytes | None:
    """Some clients write the id after the parameters."""
    found = _ID_AT_END.search(data[-END_BYTES:])
    return found[1] if found else None


def _over(limit: Limit, found_id: bytes | None) -> types.JSONRPCError:
    message = f"{limit.subject} is over the limit of {limit}. Send less at a time."
    return _error(types.INVALID_REQUEST, message, found_id)


def _error(code: int, message: str, found_id: bytes | None) -> types.JSONRPCError:
    request_id = json.loads(found_id.decode(errors="replace")) if found_id else None
    return types.JSONRPCError(jsonrpc="2.0", id=request_id, error=types.ErrorData(code=code, message=message))
