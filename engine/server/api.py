"""The routes. Each docstring is its description in /openapi.json.

Routes that touch the collection are plain functions, which run on threads.
"""

from dataclasses import asdict, replace
from itertools import islice
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response

from engine.documents import Document
from engine.errors import TermdexError
from engine.results import Changes
from engine.search.overview import Overview
from engine.search.results import Results
from engine.server import parameters, shapes
from engine.server.answers import answer
from engine.server.served import Served
from engine.similarity.shading import Reading

_TITLES_A_GROUP = 20
_FILE_BODY = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}


async def _body(request: Request) -> bytes:
    return await request.body()


Bytes = Annotated[bytes, Depends(_body)]


def add_searching(api: APIRouter, served: Served) -> None:
    @api.get("/search", response_model=Results)
    def search(asked: Annotated[parameters.Search, Query()]) -> Response:
        """The best documents for a query, with marked snippets, facets and a suggestion."""
        results = served.index.search_results(asked.q, **asked.model_dump(exclude={"q", "facet_k"}))
        facets = {
            name: dict(islice(counts.items(), asked.facet_k))
            for name, counts in results.facets.items()
        }
        return answer(replace(results, facets=facets))

    @api.get("/similar", response_model=Results)
    def similar(asked: Annotated[parameters.SimilarToStored, Query()]) -> Response:
        """The documents nearest to a stored one, which is left out."""
        return answer(served.index.similar_results(**dict(asked)))

    @api.post("/similar", response_model=Results)
    def similar_to_text(asked: parameters.SimilarToGiven) -> Response:
        """The documents nearest to a text, which is not stored."""
        return answer(served.index.similar_results(**dict(asked)))

    @api.get("/completions", response_model=shapes.Completions)
    def completions(asked: Annotated[parameters.Beginning, Query()]) -> Response:
        """The collection's commonest words that begin so."""
        return answer({"words": served.index.complete(asked.prefix, asked.k)})

    @api.get("/duplicates", response_model=shapes.Duplicates)
    def duplicates(asked: Annotated[parameters.DuplicatesAt, Query()]) -> Response:
        """Groups of near-duplicates."""
        found = served.duplicates(asked.threshold)
        groups = found[asked.offset : asked.offset + asked.k]
        _, rows = served.index.review().groups(group[:_TITLES_A_GROUP] for group in groups)
        titles = {member: title or "" for _, _, member, title in rows}
        return answer({"groups": groups, "total": len(found), "titles": titles})


def add_describing(api: APIRouter, served: Served) -> None:
    @api.get("/documents", response_model=shapes.Document)
    def get_document(asked: Annotated[parameters.Stored, Query()]) -> Response:
        """One document as it is stored."""
        document = served.index[asked.id]
        return answer(asdict(document) | {"parent": served.index.parent_of(document.id)})

    @api.get("/keywords", response_model=shapes.Keywords)
    def keywords(asked: Annotated[parameters.KeywordsOfStored, Query()]) -> Response:
        """The words that set a stored document apart from the collection."""
        return answer({"keywords": _objects(served.index.keywords(**dict(asked)))})

    @api.post("/keywords", response_model=shapes.Keywords)
    def keywords_of_text(asked: parameters.KeywordsOfGiven) -> Response:
        """The words that set a text apart from the collection. The text is not stored."""
        return answer({"keywords": _objects(served.index.keywords(**dict(asked)))})

    @api.get("/reading", response_model=Reading)
    def reading(asked: Annotated[parameters.ReadingOfStored, Query()]) -> Response:
        """A stretch of a stored document, with the place and the weight of each word."""
        return answer(served.index.reading(served.index[asked.id], asked.start, asked.mark))

    @api.post("/reading", response_model=Reading)
    def reading_of_text(asked: parameters.ReadingOfGiven) -> Response:
        """The same for a text, which is not stored."""
        return answer(served.index.reading(Document("", asked.text), asked.start, asked.mark))

    @api.post("/text", response_model=shapes.Text, openapi_extra=_FILE_BODY)
    def text_of_file(asked: Annotated[parameters.Named, Query()], data: Bytes) -> Response:
        """The text of the file whose bytes are the body. Nothing is stored."""
        return answer({"text": served.index.text_of_upload(asked.name, data)})

    @api.get("/terms", response_model=shapes.Terms)
    def terms(asked: Annotated[parameters.TermsOf, Query()]) -> Response:
        """The document frequency and idf of words."""
        words = None if asked.q is None else [asked.q]
        return answer({"terms": _objects(served.index.terms(words, asked.k))})

    @api.get("/stats", response_model=shapes.Stats)
    def stats() -> Response:
        """The collection's size, embeddings and settings."""
        return answer(asdict(served.index.stats()) | {"embeddings": served.index.embeddings()})

    @api.get("/overview", response_model=Overview)
    def overview() -> Response:
        """Where to begin: the latest documents, and the fields that make good facets."""
        return answer(served.index.overview())


def add_writing(api: APIRouter, served: Served, writable: bool) -> None:
    async def require_writable() -> None:
        if not writable:
            raise HTTPException(403, "this server is read-only; start it with --writable")

    guarded = [Depends(require_writable)]

    @api.put("/documents", response_model=Changes, dependencies=guarded)
    def put_document(
        asked: Annotated[parameters.Stored, Query()], content: parameters.Content
    ) -> Response:
        """Add a document, or replace the one with this id. Needs --writable."""
        return answer(served.index.add([Document(asked.id, **dict(content))]))

    @api.delete("/documents", response_model=shapes.Removed, dependencies=guarded)
    def delete_document(asked: Annotated[parameters.Stored, Query()]) -> Response:
        """Remove a document, if it is there. Needs --writable."""
        return answer({"removed": served.index.remove([asked.id])})

    @api.post(
        "/files", response_model=shapes.Report, dependencies=guarded, openapi_extra=_FILE_BODY
    )
    def add_file(asked: Annotated[parameters.Upload, Query()], data: Bytes) -> Response:
        """Index the file whose bytes are the body, under its name. Needs --writable."""
        report = served.index.add_upload(asked.name, data, replace=asked.replace)
        lists = {name: _objects(getattr(report, name)) for name in ("skipped", "failed", "notes")}
        return answer({name: getattr(report, name) for name in asdict(Changes())} | lists)


def add_health(api: APIRouter, served: Served, writable: bool) -> None:
    @api.get("/health", response_model=shapes.Health)
    def health() -> Response:
        """200 while the database answers, else 503."""
        try:
            served.index.version()
        except TermdexError as error:
            raise HTTPException(503, str(error)) from None
        return answer({"ok": True, "writable": writable, "warm": served.is_warm})


def _objects(named_tuples: list[Any]) -> list[dict[str, Any]]:
    return [each._asdict() for each in named_tuples]
