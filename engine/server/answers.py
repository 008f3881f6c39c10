"""Results and errors as JSON responses."""

import json
from collections.abc import Mapping
from typing import Any

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from engine.errors import (
    CollectionError,
    DocumentNotFoundError,
    InputError,
    MissingExtraError,
    TermdexError,
)

_STATUSES = {
    DocumentNotFoundError: 404,
    InputError: 422,
    CollectionError: 409,
    MissingExtraError: 409,
}
#: What is answered with its own message. Anything else is a fault of ours.
EXPECTED_ERRORS = (TermdexError, HTTPException, RequestValidationError, ClientDisconnect)


def _fields(result: Any) -> dict[str, Any]:
    """Several times as quick as `asdict`, which copies every value."""
    return {name: getattr(result, name) for name in result.__dataclass_fields__}


# It writes ASCII, so that a lone surrogate in an echoed text is no error.
_ENCODER = json.JSONEncoder(default=_fields, separators=(",", ":"))


def answer(result: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(_ENCODER.encode(result), status, headers, "application/json")


def refusal(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return answer({"error": message}, status, headers or challenge)


async def error_answer(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        unknown = f"there is nothing at {request.scope['path']}; /openapi.json lists the API"
        message = unknown if error.status_code == 404 else error.detail
        return refusal(error.status_code, message, error.headers)
    if isinstance(error, RequestValidationError):
        return refusal(422, "; ".join(map(_described, error.errors()[:3])))
    status = next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 503)
    return refusal(status, str(error))


def _described(problem: Mapping[str, Any]) -> str:
    if problem["type"] == "json_invalid":
        return f"the body is not JSON: {problem['ctx']['error']}"
    if problem["loc"] == ("body",):
        return "the body must be a JSON object, sent with `Content-Type: application/json`"
    return f"{'.'.join(map(str, problem['loc'][1:]))}: {problem['msg']}"
