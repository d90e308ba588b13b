"""Every failure is answered alike: a status, and {"detail": what is wrong and the cure}."""

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse

from facelda.errors import FaceldaError, MissingDependencyError, ModelFileError
from facelda.io.names import printable
from facelda.web.schemas import Problem, Skipped

EXPECTED = HTTPException, RequestValidationError, ClientDisconnect, FaceldaError


def problem(error: Exception) -> JSONResponse:
    headers = None
    match error:
        case HTTPException():
            status, detail, headers = error.status_code, error.detail, error.headers
        case RequestValidationError(body=bytes()):
            status, detail = 422, "Send JSON, with the header 'Content-Type: application/json'."
        case RequestValidationError():
            faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}." for e in error.errors())
            status, detail = 422, " ".join(faults)
        case ClientDisconnect():
            status, detail = 400, "The upload was cut short."
        case ModelFileError() | MissingDependencyError():
            status, detail = 503, str(error)
        case _:
            status, detail = 422, str(error)
    skipped = list(map(Skipped.of, error.skipped)) if isinstance(error, FaceldaError) else []
    body = Problem(detail=printable(detail), skipped=skipped).model_dump(exclude_defaults=True)
    return JSONResponse(body, status, headers)
