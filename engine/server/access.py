"""Who may use a server, and for what."""

import re
from dataclasses import dataclass, field
from ipaddress import ip_address

from engine.errors import InputError


@dataclass(frozen=True, slots=True)
class Access:
    host: str = "127.0.0.1"
    writable: bool = False
    token: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if self.token is None and not is_loopback(self.host):
            raise InputError(
                f"other machines could reach {self.host or 'every address'}, so it needs a token; "
                "put a long random one in TERMDEX_TOKEN, or give --token"
            )
        if self.token is not None and not re.fullmatch("[!-~]+", self.token):
            raise InputError("a token is ASCII letters, digits and punctuation, without spaces")


def is_loopback(host: str) -> bool:
    """Judged by its spelling alone, since whoever owns a name decides what it resolves to."""
    try:
        return host.lower() == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False
