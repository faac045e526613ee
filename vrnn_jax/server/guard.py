"""Decides who may speak to the server, and how much they may send."""

import asyncio
import ipaddress
import secrets
import threading
import time
from urllib.parse import urlsplit

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MOST_BODY_BYTES = 32_000_000
_LONGEST_STALL, _LAST_CHANCE = 60, 3  # Seconds for an upload: at any time, and once stopping.
_COOKIE = "vrnn_token"
_TOO_LARGE = f"the request is over the limit of {MOST_BODY_BYTES // 10**6} MB"
_HEADERS = [
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-store"),
    (b"referrer-policy", b"same-origin"),
    (
        b"content-security-policy",
        b"default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; "
        b"frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    ),
]


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def refusal(status: int, message: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"error": {"message": message}}, status, headers)


def _names_loopback(host_header: str) -> bool:
    try:
        return "@" not in host_header and is_loopback(urlsplit(f"//{host_header}").hostname or "")
    except ValueError:
        return False


class Guard:
    """On loopback, another site could reach the server through the user's browser, under a host
    name of its own or from its own origin. Both are refused. With a token any host name will do,
    as a proxy needs, since the other site has no token."""

    def __init__(
        self, app: ASGIApp, on_loopback: bool, token: str | None, stopping: threading.Event | None
    ):
        self._app, self._on_loopback, self._token = app, on_loopback, token
        self._stopping = stopping or threading.Event()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        received, is_whole, waits_while_stopping = 0, False, 0.0

        async def more_of_the_body() -> Message:
            nonlocal waits_while_stopping
            for _ in range(_LONGEST_STALL):
                started = time.monotonic()
                try:
                    return await asyncio.wait_for(receive(), 1)
                except TimeoutError:
                    continue
                finally:
                    if self._stopping.is_set():
                        waits_while_stopping += time.monotonic() - started
                    if waits_while_stopping > _LAST_CHANCE:
                        raise HTTPException(503, "the server is stopping")
            raise HTTPException(408, f"nothing of the request arrived for {_LONGEST_STALL} seconds")

        async def receive_within_limit() -> Message:
            nonlocal received, is_whole
            message = await (receive() if is_whole else more_of_the_body())
            is_whole = not message.get("more_body")
            received += len(message.get("body", b""))
            if received > MOST_BODY_BYTES:
                raise HTTPException(413, _TOO_LARGE)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_HEADERS]
            await send(message)

        answer = self._answer_at_the_door(Request(scope)) or self._app
        await answer(scope, receive_within_limit, send_with_headers)

    def _answer_at_the_door(self, request: Request) -> Response | None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        if self._on_loopback and not self._token and not _names_loopback(host):
            return refusal(403, "this server answers only as localhost or a loopback address")
        if origin not in (None, f"http://{host}", f"https://{host}"):
            return refusal(403, "this server answers only to its own pages")
        if self._token and request.scope["path"] != "/health":
            if request.scope["path"] == "/" and self._is_token(request.query_params.get("token")):
                welcome = RedirectResponse("/", 303)  # It takes the token out of the address bar.
                welcome.set_cookie(_COOKIE, self._token, httponly=True, samesite="lax")
                return welcome
            scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
            if not self._is_token(
                bearer if scheme.lower() == "bearer" else request.cookies.get(_COOKIE)
            ):
                message = "send the token as Authorization: Bearer TOKEN, or open /?token=TOKEN"
                return refusal(401, message, {"WWW-Authenticate": "Bearer"})
        length = request.headers.get("content-length", "0")
        return (
            refusal(413, _TOO_LARGE)
            if length.isdecimal() and int(length) > MOST_BODY_BYTES
            else None
        )

    def _is_token(self, given: str | None) -> bool:
        return secrets.compare_digest((given or "").encode(), (self._token or "").encode())
