"""Who may use the app: whoever has the printed address, and no page of another site."""

from hmac import compare_digest

from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send


class Guard:
    """Admits only requests with the token.

    It is in each address, since a cookie goes to every port.
    """

    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self._app, self._token = app, token
        self._hosts = {f"127.0.0.1:{port}", f"localhost:{port}"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(Request(scope))
        await (PlainTextResponse(refusal, 403) if refusal else self._app)(scope, receive, send)

    def _refusal(self, request: Request) -> str:
        host = request.headers.get("host")
        if host not in self._hosts:
            return "This app answers only at 127.0.0.1."
        if request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return "This app takes no requests from another site's page."
        if not compare_digest(request.query_params.get("token", "").encode(), self._token.encode()):
            return "Open the address that `article-md review` printed. It changes with each start."
        return ""
