"""The service's routes, their schemas and their errors."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ConfigDict, FailFast, Field
from pydantic_core import to_json
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from gistline import __version__
from gistline.errors import GistlineError
from gistline.runtime.model import Model
from gistline.ship.service.batching import Batcher, Rows
from gistline.text.cleaning import mend_surrogates
from gistline.workflow.explain import explain
from gistline.workflow.predict import rows_at_a_time

MAX_REQUEST_BYTES = 16 << 20
MAX_EXPLAINED_CHARACTERS = 100_000


class Texts(BaseModel):
    """The texts to score. A null counts as a blank text."""

    model_config = ConfigDict(extra="forbid")

    texts: Annotated[list[str | None], FailFast()]


class Question(BaseModel):
    """A text, and the label whose score to explain; by default, the predicted one."""

    model_config = ConfigDict(extra="forbid")

    text: str = Field(max_length=MAX_EXPLAINED_CHARACTERS)
    label: str | None = Field(default=None, max_length=1_000)


class Row(BaseModel):
    """The columns of `gistline predict`. Which ones are present depends on the model."""

    model_config = ConfigDict(extra="allow")

    predicted: str | list[str] | None = None
    confidence: float | None = None
    expected: float | None = None
    doubt: str | None = None
    suggested: str | list[str] | None = None
    topic: str | None = None


class Weight(BaseModel):
    """One occurrence of a term, at `text[start:end]`. A positive weight speaks for the label."""

    term: str
    start: int
    end: int
    weight: float


class Reasons(BaseModel):
    """The fields of `gistline explain --json`."""

    text: str
    label: str
    score: float
    margin: float
    bias: float
    evidence: list[Weight]


class Health(BaseModel):
    """The service listens only once it is warm, so any answer means that it is ready."""

    status: str
    labels: list[str]
    topics: list[str]


class Problem(BaseModel):
    """What is wrong with a request."""

    detail: str


_REFUSALS: dict[int | str, dict[str, Any]] = {
    413: {"description": "The request is too large"},
    422: {"description": "The request is not what the route takes", "model": Problem},
}


def make_app(model: Model, predict: Callable[[list[str]], Rows]) -> FastAPI:
    """The application. `predict` gives the row of each text."""
    # FastAPI's pages of documentation are off, because they load scripts from the internet.
    app = FastAPI(title="Gistline", version=__version__, docs_url=None, redoc_url=None)
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MAX_REQUEST_BYTES)
    app.exception_handler(RequestValidationError)(_refuse_malformed)
    app.exception_handler(GistlineError)(_refuse)
    batcher, most = Batcher(predict, model.is_quick), rows_at_a_time(model)

    @app.post("/predict", response_model=list[Row], responses=_REFUSALS)
    async def predict_texts(body: Texts) -> Response:
        """A row for each text, in order."""
        if len(body.texts) > most:
            raise HTTPException(413, f"A request may have {most:,} texts. Send several requests.")
        texts = [text or "" for text in body.texts]
        return _json(await batcher.rows(texts))

    @app.post("/explain", response_model=Reasons, responses=_REFUSALS)
    def explain_text(body: Question) -> Response:
        """The terms behind a label's score, the strongest first."""
        return _json(explain(model, body.text, body.label).to_json())

    @app.get("/health")
    async def health() -> Health:
        """Whether the service is ready, and what it can answer."""
        return Health(status="ready", labels=model.labels, topics=model.topic_names)

    return app


def _json(values: Any, status: int = 200) -> Response:
    return Response(to_json(values), status, media_type="application/json")


async def _refuse(request: Request, error: GistlineError) -> Response:
    return _json({"detail": mend_surrogates(str(error))}, 422)


async def _refuse_malformed(request: Request, error: RequestValidationError) -> Response:
    """FastAPI's own answer would repeat the whole input."""
    problem = error.errors()[0]
    if isinstance(error.body, bytes):
        detail = 'Send JSON, with the header "Content-Type: application/json".'
    elif problem["type"] == "json_invalid":
        detail = f"The body is not valid JSON at character {problem['loc'][1]}."
    elif len(problem["loc"]) == 1:
        example = '{"text": "..."}' if request.url.path == "/explain" else '{"texts": ["..."]}'
        detail = f"The body must be a JSON object, such as {example}."
    else:
        detail = f"{'.'.join(map(str, problem['loc'][1:]))}: {problem['msg']}."
    return _json({"detail": detail}, 422)
