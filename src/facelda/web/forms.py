"""Read a multipart form into memory.

Starlette's reader moves large files to disk. Kept from that, it copies each several times, which
costs a phone's photo more than all the rest of HTTP.
"""

from collections.abc import AsyncIterable
from dataclasses import dataclass, field

from python_multipart import MultipartParser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import parse_options_header
from starlette.exceptions import HTTPException

MOST_PARTS = 1000


@dataclass(frozen=True)
class Part:
    """`file_name` is None for a text field."""

    name: str
    file_name: str | None
    content: bytes


@dataclass
class _Collector:
    parts: list[Part] = field(default_factory=list)
    is_complete: bool = False
    _header: bytes = b""
    _value: bytes = b""
    _options: dict[bytes, bytes] = field(default_factory=dict)
    _pieces: list[memoryview] = field(default_factory=list)

    def header(self, data: bytes, start: int, end: int) -> None:
        self._header += data[start:end]

    def value(self, data: bytes, start: int, end: int) -> None:
        self._value += data[start:end]

    def end_header(self) -> None:
        if self._header.lower() == b"content-disposition":
            _, self._options = parse_options_header(self._value)
        self._header = self._value = b""

    def content(self, data: bytes, start: int, end: int) -> None:
        self._pieces.append(memoryview(data)[start:end])

    def end_part(self) -> None:
        if len(self.parts) == MOST_PARTS:
            raise _unreadable(f"it has over {MOST_PARTS} parts")
        text = {key: value.decode(errors="surrogateescape") for key, value in self._options.items()}
        self.parts.append(
            Part(text.get(b"name", ""), text.get(b"filename"), b"".join(self._pieces))
        )
        self._options, self._pieces = {}, []

    def end(self) -> None:
        self.is_complete = True


async def read_form(content_type: str, chunks: AsyncIterable[bytes]) -> list[Part]:
    """Raises HTTPException if the form is malformed or cut short."""
    if not (boundary := parse_options_header(content_type)[1].get(b"boundary")):
        raise _unreadable("its Content-Type has no boundary; let your HTTP client set that header")
    form = _Collector()
    try:
        parser = MultipartParser(
            boundary,
            {
                "on_header_field": form.header,
                "on_header_value": form.value,
                "on_header_end": form.end_header,
                "on_part_data": form.content,
                "on_part_end": form.end_part,
                "on_end": form.end,
            },
        )
        async for chunk in chunks:
            parser.write(chunk)
    except FormParserError as error:
        raise _unreadable("it is malformed") from error
    if not form.is_complete:
        raise _unreadable("it is cut short")
    return form.parts


def _unreadable(reason: str) -> HTTPException:
    return HTTPException(400, f"The form cannot be read: {reason}.")
