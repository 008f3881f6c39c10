"""Listening on a port until the process is interrupted."""

import errno
import os
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import closing

import uvicorn

from engine.errors import InputError
from engine.index import Index
from engine.server.access import Access
from engine.server.app import create_app
from engine.server.served import Served

_FINISH_REQUESTS_SECONDS = 5


def run(
    open_index: Callable[..., Index], access: Access, port: int, announce: Callable[[str], None]
) -> None:
    """`announce` is given the page's address, once connections are accepted."""
    with closing(Served(open_index)) as served, _listener(access.host, port) as listener:
        config = uvicorn.Config(
            create_app(served, access),
            log_config=None,
            log_level="warning",
            access_log=False,  # it would hold every query
            server_header=False,
            proxy_headers=False,
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=_FINISH_REQUESTS_SECONDS,
        )
        config.load()
        host, port = listener.getsockname()[:2]
        host = "localhost" if host in ("0.0.0.0", "::") else access.host
        announce(f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/")
        # uvicorn passes the signal on when it has stopped, and the database has yet to be closed.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        served.begin_warming()
        uvicorn.Server(config).run([listener])


def _listener(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(f"port {port} is in use; choose another with --port") from None
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise InputError(f"cannot listen on {host}, port {port}: {reason}") from None
    # Connections inherit this. Without it, each small response can wait 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
