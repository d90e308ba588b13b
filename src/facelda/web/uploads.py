"""Photos out of a request, whether it is a form or one bare image. They stay in memory."""

from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Request
from starlette.formparsers import MultiPartParser

from facelda.errors import ParameterError
from facelda.imaging.names import printable

FILE = {"type": "string", "format": "binary"}


@dataclass(frozen=True)
class Upload:
    """The files of a form under any field names, each with its file name; and its text fields."""

    photos: list[bytes]
    file_names: list[str]
    fields: dict[str, str]

    def exactly(self, count: int) -> list[bytes]:
        if len(self.photos) != count:
            example = " ".join(["-F photo=@FILE"] * count)
            raise ParameterError(
                f"This takes {count} photo{'s' * (count > 1)} and got {len(self.photos)}. "
                f"With curl: {example}"
            )
        return self.photos


class _FormInMemory(MultiPartParser):
    spool_max_size = 0  # no size at which a file moves to disk


async def _read(request: Request) -> Upload:
    # curl labels a bare file as a URL-encoded form, so no other label can be trusted.
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        body = await request.body()
        return Upload([body], ["the photo"], {}) if body else Upload([], [], {})
    upload = Upload([], [], {})
    form = await _FormInMemory(request.headers, request.stream()).parse()
    for field, value in form.multi_items():
        if isinstance(value, str):
            upload.fields[field] = value
        else:
            upload.photos.append(await value.read())
            upload.file_names.append(printable(value.filename or field))
    await form.close()
    return upload


Uploaded = Annotated[Upload, Depends(_read)]


def documented(*, bare: bool = False, **fields: Any) -> dict[str, Any]:
    """The OpenAPI description of an upload, which FastAPI cannot infer from `Uploaded`."""
    form = {"type": "object", "properties": fields, "required": list(fields)}
    content: dict[str, Any] = {"multipart/form-data": {"schema": form}}
    if bare:
        content["image/*"] = {"schema": FILE}
    return {"requestBody": {"required": True, "content": content}}
