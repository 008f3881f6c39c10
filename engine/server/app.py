"""The application: the API, the page's files and the guards, put together."""

from functools import cache
from importlib.resources import files
from typing import Any

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.security import HTTPBearer
from starlette.types import ASGIApp

from engine.server import api, shapes
from engine.server.access import Access
from engine.server.answers import EXPECTED_ERRORS, error_answer
from engine.server.guards import Guards
from engine.server.served import Served

#: Each is index.html, whose script shows the view that the URL names.
_VIEWS = ("/", "/document", "/compare", "/duplicates", "/add")
_MEDIA_TYPES = {
    "html": "text/html",
    "css": "text/css",
    "js": "text/javascript",
    "svg": "image/svg+xml",
}
_ERRORS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": shapes.Error, "description": "The request is refused, or names no document."},
    "503": {"model": shapes.Error, "description": "The database cannot be used."},
}


def create_app(served: Served, access: Access) -> ASGIApp:
    app = FastAPI(
        title="termdex",
        version="1",
        description="Exact TF-IDF search and similarity. Offsets into text count code points.",
        # FastAPI's own documentation pages load their scripts from other sites.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        exception_handlers=dict.fromkeys(EXPECTED_ERRORS, error_answer),
        generate_unique_id_function=lambda route: route.name,
    )
    # This only describes the token. The guards check it.
    described = [Depends(HTTPBearer(auto_error=False))] if access.token else []
    routes = APIRouter(prefix="/api", responses=_ERRORS, dependencies=described)
    api.add_searching(routes, served)
    api.add_describing(routes, served)
    api.add_writing(routes, served, access.writable)
    api.add_health(routes, served, access.writable)
    app.include_router(routes)
    app.openapi = cache(lambda: _without_tuples(FastAPI.openapi(app)))  # type: ignore[method-assign]

    page = _page_files()

    async def page_file(request: Request) -> Response:
        content, media_type = page[request.scope["path"]]
        return Response(content, media_type=media_type)

    for path in page:
        app.add_route(path, page_file, include_in_schema=False)
    return Guards(app, access, public=frozenset(page))


def _without_tuples(schema: Any) -> Any:
    """Describes each tuple as an array of fixed length, which more tools can read."""
    if isinstance(schema, list):
        return list(map(_without_tuples, schema))
    if not isinstance(schema, dict):
        return schema
    plain = {key: _without_tuples(value) for key, value in schema.items()}
    if members := plain.pop("prefixItems", None):
        kinds = list({member["type"]: member for member in members}.values())
        plain["items"] = kinds[0] if len(kinds) == 1 else {"anyOf": kinds}
    return plain


def _page_files() -> dict[str, tuple[bytes, str]]:
    """All are read now, so that no request leads to a file being opened."""
    found = {
        f"/page/{file.name}": (file.read_bytes(), _MEDIA_TYPES[suffix])
        for file in files("engine.server").joinpath("page").iterdir()
        if (suffix := file.name.rpartition(".")[2]) in _MEDIA_TYPES
    }
    return dict.fromkeys(_VIEWS, found.pop("/page/index.html")) | found
