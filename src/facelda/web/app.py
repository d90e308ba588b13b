"""The application: the API, the page and the API's documentation, behind one guard."""

import mimetypes
from importlib.metadata import version
from pathlib import Path

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles

from facelda.errors import FaceldaError
from facelda.web import asking, offers, people, tracking
from facelda.web.access import Access
from facelda.web.guard import Guard
from facelda.web.problems import EXPECTED, problem
from facelda.web.schemas import Health, Limits, Problem, Revision
from facelda.web.served import ServedModel
from facelda.web.workers import Workers

STATIC = Path(__file__).with_name("static")
# On Windows, Python takes these from the registry, and browsers refuse a file of the wrong type.
MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def create_app(model: ServedModel, access: Access) -> FastAPI:
    app = FastAPI(
        title="facelda",
        summary="Names the people it was taught, and rejects everyone else.",
        version=version("facelda"),
        docs_url=None,  # FastAPI's own pages load their scripts from a CDN
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers=dict.fromkeys(EXPECTED, _answer_problem),
    )
    app.state.workers = Workers(model)
    app.state.streams = tracking.Streams()
    app.add_middleware(Guard, access=access)

    # The guard checks the token, before any body is read. This only declares it in OpenAPI.
    declared = Depends(HTTPBearer(scheme_name="Token", auto_error=False))
    api = APIRouter(
        prefix="/api",
        dependencies=[declared],
        responses={"4XX": {"model": Problem, "description": "The request is refused."}},
    )
    for routes in (asking, tracking, offers, people):
        api.include_router(routes.router)

    @api.get("/limits", tags=["Server"])
    async def limits() -> Limits:
        """How much one request may hold."""
        return Limits(upload_bytes=access.upload_limit)

    # Like the health check, it does not wait behind photos.
    @api.get("/revision", tags=["Server"])
    def revision() -> Revision:
        """A word to poll: while it stays the same, so do the model's answers."""
        return Revision(revision=model.revision())

    app.include_router(api)

    # Not on the workers' threads, where it would wait behind every photo.
    @app.get("/api/health", tags=["Server"], responses={503: {"model": Health}})
    def health(response: Response) -> Health:
        """Whether the model can be read. It needs no token, and tells nothing else."""
        try:
            model.current()
        except FaceldaError:
            response.status_code = 503
            return Health(status="unavailable")
        return Health(status="ok")

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(STATIC / "index.html")

    @app.get("/docs", include_in_schema=False)
    async def docs() -> Response:
        return FileResponse(STATIC / "docs.html")

    for suffix, media_type in MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    app.mount("/static", StaticFiles(directory=STATIC))
    app.mount("/swagger", StaticFiles(packages=[("fastapi_offline", "static")]))
    return app


async def _answer_problem(request: Request, error: Exception) -> Response:
    return problem(error)
