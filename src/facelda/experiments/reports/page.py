"""Fill a template and write it. Every value is escaped, and every picture is inside the file."""

from base64 import b64encode
from os import W_OK, PathLike, access
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from facelda.errors import ParameterError
from facelda.io.files import is_read_only, replace_file
from facelda.io.images.jpeg import jpeg
from facelda.io.names import printable


def prepare(path: str | PathLike[str]) -> Path:
    """Make a page's folder, or refuse the path. Commands call this before their long work."""
    path = Path(path)
    try:
        if path.exists() and not path.is_file():
            raise ParameterError(
                f"{path} is not a file. Give the report a name such as report.html."
            )
        if path.exists() and path.suffix.lower() not in (".html", ".htm"):
            raise ParameterError(f"{path} is not a web page. Give the report another name.")
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise _unwritable(path, error.strerror) from error
    if not access(path.parent, W_OK):
        raise _unwritable(path, "its folder is read-only")
    if is_read_only(path):
        raise _unwritable(path, "it is read-only")
    return path


def write_page(path: str | PathLike[str], template: str, **values: object) -> None:
    """Write in one step, for the owner alone, as a page may show faces."""
    path = prepare(path)
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters["picture"] = lambda pixels: data_uri("image/jpeg", jpeg(pixels))
    html = environment.get_template(template).render(values)
    try:
        replace_file(path, html.encode())
    except OSError as error:
        raise _unwritable(path, error.strerror) from error


def _unwritable(path: Path, reason: str | None) -> ParameterError:
    return ParameterError(f"Cannot write {path}: {reason}. Choose another place.")


def data_uri(kind: str, data: bytes) -> str:
    return f"data:{kind};base64,{b64encode(data).decode()}"
