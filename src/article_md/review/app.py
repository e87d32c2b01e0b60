"""The app's addresses. A decision is saved, then applied, and then its page is shown again."""

import threading
from collections.abc import Awaitable, Callable
from functools import partial
from typing import NamedTuple
from urllib.parse import parse_qsl

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from article_md.model.errors import RunError
from article_md.options.rules_editing import Change, save_changes, undoing
from article_md.review import decisions, pages
from article_md.review.applier import Applier, Inputs, inputs_of
from article_md.review.article import Article, NotFoundError
from article_md.review.decisions import BadValueError, Ruling
from article_md.review.desk import Desk
from article_md.review.listing import Listing
from article_md.review.pages import Query, Values
from article_md.review.rendering import link, render

_PAGES: dict[str, Callable[[Desk, Query], Values]] = {
    "queue": pages.queue,
    "search": pages.search,
    "document": pages.document,
    "removal": pages.removal,
    "takedown": pages.takedown,
    "suggestions": pages.suggestions,
    "decisions": pages.decisions,
}
_SECONDS_OF_PATIENCE = 5


class Done(NamedTuple):
    """A decision of this session, and the changes that would undo it."""

    summary: str
    reversal: list[Change]


class Fields(dict[str, str]):
    """A request's query and form. Only a page of another release would lack a field."""

    def __missing__(self, name: str) -> str:
        raise RunError(f"The form has no {name}. Go back, and load the page again.")


class Review:
    def __init__(self, desk: Desk, applier: Applier, token: str) -> None:
        self._desk, self._applier, self._token = desk, applier, token
        self._done: dict[str, Done] = {}
        self._saving = threading.Lock()

    def app(self) -> Starlette:
        routes = [Route(f"/{name}", self._handler(partial(self._page, name))) for name in _PAGES]
        routes += [
            Route("/", self._handler(partial(self._page, "queue"))),
            Route("/beside", self._handler(self._beside)),
            Route("/status", self._handler(self._status)),
            Route("/decide", self._handler(self._decide), methods=["POST"]),
        ]
        return Starlette(routes=routes)

    def _handler(
        self, answer: Callable[[Query], Response]
    ) -> Callable[[Request], Awaitable[Response]]:
        async def handle(request: Request) -> Response:
            form = parse_qsl((await request.body()).decode(errors="replace"), True)
            query = Fields([*request.query_params.items(), *form])
            try:
                return await run_in_threadpool(answer, query)
            except NotFoundError:
                return self._fault(query, "The archive has no such article.", 404)
            except RunError as error:
                return self._fault(query, str(error), 409)

        return handle

    def _page(self, name: str, query: Query, errors: dict[str, str] | None = None) -> Response:
        values = (
            self._common(query)
            | {"errors": errors or {}, "page": name}
            | _PAGES[name](self._desk, query)
        )
        return render(name, values, 422 if errors else 200)

    def _fault(self, query: Query, message: str, status: int) -> Response:
        return render("fault", self._common(query) | {"message": message, "done": None}, status)

    def _common(self, query: Query) -> Values:
        return {
            "query": query,
            "link": self._linker(query),
            "token": self._token,
            "chosen": pages.filter_in(query),
            "applier": self._applier,
            "done": self._done.get(query.get("done", "")),
            "rules_path": self._desk.rules_path,
        }

    def _linker(self, query: Query) -> Callable[..., str]:
        return partial(link, token=self._token, **pages.filter_in(query)._asdict())

    def _beside(self, query: Query) -> Response:
        article = pages.article_in(self._desk, query)
        listing = Listing(article.reading, pages.filter_in(query))
        name = listing.beside(article.known, "back" not in query)
        return RedirectResponse(self._linker(query)("/document" if name else "/", name=name), 303)

    def _status(self, query: Query) -> Response:
        applier = self._applier
        return JSONResponse({"unapplied": applier.has_unapplied_decisions, "busy": applier.is_busy})

    def _decide(self, form: Query) -> Response:
        """`page` is the one to show afterwards, and `form_page` the one that has the fields."""
        article, inputs = self._concerned(form)
        with self._saving:
            try:
                ruling = self._ruling(article, form)
            except BadValueError as error:
                return self._page(_page_in(form, "form_page"), form, error.messages)
            before = self._desk.decisions()
            save_changes(self._desk.rules_path, ruling.changes)
            number = str(len(self._done) + 1)
            reversal = decisions.reversal(before, self._desk.decisions())
            self._done[number] = Done(ruling.summary, reversal)
        self._applier.apply(inputs, _SECONDS_OF_PATIENCE)
        place = {name: form.get(name) for name in ("name", "id", "find")}
        address = self._linker(form)(f"/{_page_in(form, 'page')}", done=number, **place)
        return RedirectResponse(address, 303)

    def _concerned(self, form: Query) -> tuple[Article | None, Inputs]:
        try:
            article = pages.article_in(self._desk, form) if {"name", "id"} & {*form} else None
        except NotFoundError:
            if form.get("action") in decisions.ABOUT_AN_ARTICLE:
                raise
            article = None  # a rule may name an article that was never crawled
        return article, inputs_of(article.inputs, article.reading) if article else {}

    def _ruling(self, article: Article | None, form: Query) -> Ruling:
        action = form.get("action", "")
        if article and action in decisions.ABOUT_AN_ARTICLE:
            return decisions.ABOUT_AN_ARTICLE[action](article, form)
        if action == "accept_suggestion":
            return decisions.accept_suggestion(form)
        if action == "undo_last" and (done := self._done.get(form["number"])):
            return Ruling("Undone.", done.reversal)
        if action == "undo":
            wanted = form["decision"]
            found = (each for each in self._desk.decisions() if repr(each[:3]) == wanted)
            return Ruling("Undone.", list(map(undoing, found)))
        raise RunError("That is not a decision. Go back, and load the page again.")


def _page_in(form: Query, field: str) -> str:
    return form[field] if form.get(field) in _PAGES else "document"
