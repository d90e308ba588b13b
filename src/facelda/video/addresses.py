"""The address of a camera or a broker, with its password kept out of sight."""

import os
import re
from collections.abc import Collection
from dataclasses import dataclass
from urllib.parse import quote, unquote, urlsplit

from facelda.errors import ParameterError
from facelda.io.names import printable

# Cameras take passwords and tokens under many names, so only these settings are ever shown.
_SETTING = re.compile(r"(\w*)=[^&]*")
_HARMLESS = re.compile(r"(action|camera|channel|src|stream|subtype)=[\w.-]*", re.IGNORECASE)


def is_address(text: str) -> bool:
    """Mistyped ones count, so that no message quotes them as a file's name."""
    return re.search(r"\w\w:/|:[^\\]*@", text) is not None and not os.path.exists(text)  # noqa: PTH110


@dataclass(frozen=True, repr=False)
class Address:
    """As text it has no credentials. `rest` is the path and the query."""

    scheme: str
    host: str
    port: int | None
    rest: str
    user: str
    password: str

    @classmethod
    def parse(cls, text: str, schemes: Collection[str], password_variable: str) -> "Address":
        """No error quotes the text."""
        try:
            parts = urlsplit(text.strip())
            host, port = (parts.hostname or "").encode("idna").decode(), parts.port
        except ValueError:
            host = ""
        if not host or parts.scheme not in schemes or text.count("@") > parts.netloc.count("@"):
            raise ParameterError(
                f"Give an address as SCHEME://USER:PASSWORD@HOST:PORT/PATH, where the scheme is "
                f"{' or '.join(schemes)}. Percent-encode any / ? # or @ in a password, or put the "
                f"password in {password_variable}."
            )
        user = unquote(parts.username or "")
        password = unquote(parts.password or "") or os.environ.get(password_variable, "")
        rest = parts.path + (f"?{parts.query}" if parts.query else "")
        return cls(parts.scheme, host, port, rest, user, password)

    @property
    def secret_url(self) -> str:
        user, password = (quote(os.fsencode(each), safe="") for each in (self.user, self.password))
        return self._url(f"{user}:{password}@" if user else "", self.rest)

    def __repr__(self) -> str:
        return printable(self._url("", _SETTING.sub(_masked, self.rest)))

    def _url(self, credentials: str, rest: str) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.scheme}://{credentials}{host}{f':{self.port}' if self.port else ''}{rest}"


def _masked(setting: re.Match[str]) -> str:
    return setting[0] if _HARMLESS.fullmatch(setting[0]) else f"{setting[1]}=***"
