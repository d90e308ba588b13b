"""Photos out of a request, whether it is a form or one bare image. They stay in memory."""

from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Request

from facelda.errors import ParameterError
from facelda.io.images.read import NamedBytes
from facelda.io.names import printable
from facelda.web.forms import read_form

FILE = {"type": "string", "format": "binary"}


@dataclass(frozen=True)
class Upload:
    """The files of a form under any field names, each with its file name; and its text fields."""

    photos: list[bytes]
    fields: dict[str, bytes]

    def text(self, field: str) -> str:
        try:
            return self.fields[field].decode()
        except (KeyError, UnicodeDecodeError):
            raise ParameterError(
                f"The form has no {field} in UTF-8. With curl: -F {field}={field.upper()}"
            ) from None

    def exactly(self, count: int) -> list[bytes]:
        if len(self.photos) != count:
            example = " ".join(["-F photo=@FILE"] * count)
            raise ParameterError(
                f"This takes {count} photo{'s' * (count > 1)} and got {len(self.photos)}. "
                f"With curl: {example}"
            )
        return self.photos


async def _read(request: Request) -> Upload:
    kind = request.headers.get("content-type", "")
    # curl labels a bare file as a URL-encoded form, so no other label can be trusted.
    if not kind.lower().startswith("multipart/form-data"):
        body = await request.body()
        return Upload([_named(body, "the photo")] if body else [], {})
    upload = Upload([], {})
    for part in await read_form(kind, request.stream()):
        if part.file_name is None:
            upload.fields[part.name] = part.content
        else:
            upload.photos.append(_named(part.content, part.file_name or part.name))
    return upload


def _named(content: bytes, name: str) -> NamedBytes:
    photo = NamedBytes(content)
    photo.name = printable(name)
    return photo


Uploaded = Annotated[Upload, Depends(_read)]


def documented(*, bare: bool = False, **fields: Any) -> dict[str, Any]:
    """The OpenAPI description of an upload, which FastAPI cannot infer from `Uploaded`."""
    form = {"type": "object", "properties": fields, "required": list(fields)}
    content: dict[str, Any] = {"multipart/form-data": {"schema": form}}
    if bare:
        content["image/*"] = {"schema": FILE}
    return {"requestBody": {"required": True, "content": content}}
