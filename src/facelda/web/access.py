"""Who may ask what. Every rule is decided from a request's headers, before its body is read."""

import ipaddress
import os
import re
import secrets
from dataclasses import dataclass, field

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException

from facelda.errors import ParameterError

TOKEN_VARIABLE = "FACELDA_TOKEN"
MEGABYTE = 1_000_000

_HOST = re.compile(r"(?:\[(?P<address>[0-9a-f:.]+)\]|(?P<name>[\w.-]+?)\.?)(?::\d+)?", re.ASCII)


def token_from_environment() -> str | None:
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if not re.fullmatch(r"[!-~]*", token):
        raise ParameterError(
            f"{TOKEN_VARIABLE} may hold only ASCII letters, digits and punctuation, with no spaces."
        )
    return token or None


def random_token() -> str:
    return secrets.token_urlsafe(24)


def host_name(host: str) -> str | None:
    """A Host header less its port; None if it is malformed."""
    match = _HOST.fullmatch(host.lower())
    return match and (match["address"] or match["name"])


@dataclass(frozen=True)
class Access:
    """
    Attributes:
        token: opens everything under /api but the health check.
        upload_limit: the most bytes in one request's body.
        names: what the server may be called besides localhost, in lower case.
        any_address: it may be called by any IP address, and not only by a loopback one.
    """

    token: str = field(repr=False)
    upload_limit: int
    names: frozenset[str] = frozenset()
    any_address: bool = False

    def check(self, path: str, headers: Headers) -> None:
        """Raises HTTPException for a request that may not go on."""
        host = headers.get("host", "").lower()
        if not self._answers_to(host_name(host)):
            raise HTTPException(
                400, "This server does not answer to that host name; start it with --allow-host."
            )
        origin = headers.get("origin")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            raise HTTPException(403, "Pages from other sites may not call this server.")
        if path.startswith("/api/") and path != "/api/health" and not self._has_token(headers):
            raise HTTPException(
                401,
                "The token is missing or wrong. Send it as 'Authorization: Bearer TOKEN'.",
                {"WWW-Authenticate": "Bearer"},
            )
        self.check_size(int(headers.get("content-length", 0)))

    def check_size(self, size: int) -> None:
        if size > self.upload_limit:
            raise HTTPException(
                413,
                f"The upload is over the limit of {self.upload_limit / MEGABYTE:g} MB. "
                "Send fewer or smaller photos, or raise --max-upload.",
            )

    def _answers_to(self, name: str | None) -> bool:
        """Another site can point a name of its own at this server, but not an address."""
        if name == "localhost" or name in self.names:
            return True
        try:
            return ipaddress.ip_address(name or "").is_loopback or self.any_address
        except ValueError:
            return False

    def _has_token(self, headers: Headers) -> bool:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        is_right = secrets.compare_digest(given.strip().encode(), self.token.encode())
        return is_right and scheme.lower() == "bearer"
