"""What every request must pass, and the headers that every response carries."""

import re
from hmac import compare_digest

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from engine.server.access import Access, is_loopback
from engine.server.answers import refusal
from engine.server.limits import MAX_BODY_BYTES

# Trusted Types, with no policy allowed, make the browser refuse to parse any string as markup.
_POLICY = (
    b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    b"base-uri 'none'; form-action 'self'; frame-ancestors 'none'; "
    b"require-trusted-types-for 'script'; trusted-types 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY),
    (b"x-content-type-options", b"nosniff"),
    (b"cross-origin-opener-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]
_HOST = re.compile(r"(?:\[(?P<ipv6>[0-9a-f:.]+)\]|(?P<name>[\w.-]+))(?::\d+)?")
_TOO_LARGE = f"the request is over the limit of {MAX_BODY_BYTES // 10**6} MB"


class Guards:
    """`public` lists the paths that hold nothing of the collection: the page's own files."""

    def __init__(self, app: ASGIApp, access: Access, public: frozenset[str]) -> None:
        self._app, self._token, self._public = app, access.token, public

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        received = 0

        async def counting() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > MAX_BODY_BYTES:
                raise HTTPException(413, _TOO_LARGE)
            return message

        async def stamping(message: Message) -> None:
            if message["type"] == "http.response.start":
                message = {**message, "headers": [*message["headers"], *_HEADERS]}
            await send(message)

        objection = self._objection(scope["path"], Headers(scope=scope))
        await (refusal(*objection) if objection else self._app)(scope, counting, stamping)

    def _objection(self, path: str, headers: Headers) -> tuple[int, str] | None:
        host = headers.get("host", "").lower()
        named = _HOST.fullmatch(host)
        # A web site can point its own name at this machine. It cannot learn the token.
        if not named or not (self._token or is_loopback(named["ipv6"] or named["name"])):
            return 403, "this server answers to localhost; under another name, it needs --token"
        origin = headers.get("origin")
        is_foreign = origin is not None and origin not in (f"http://{host}", f"https://{host}")
        # Images and scripts are fetched with no Origin, and their timing would tell what matches.
        is_embedded = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if is_foreign or (is_embedded and path not in self._public):
            return 403, "requests from other web sites are refused"
        if self._token and path not in self._public:
            scheme, _, given = headers.get("authorization", "").partition(" ")
            is_right = compare_digest(given.strip().encode(), self._token.encode())
            if scheme.lower() != "bearer" or not is_right:
                return 401, "this server needs its token, as `Authorization: Bearer TOKEN`"
        if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return 413, _TOO_LARGE
        return None
