"""The page and its requests. A photo is addressed by its position, so no request names a file."""

import secrets
from pathlib import Path
from typing import Any

import msgspec
from flask import Flask, Response, abort, make_response, render_template, request, url_for

from coseg.core.errors import CosegError
from coseg.report import DOUBTFUL
from coseg.review import pictures
from coseg.review.actions import Action, Actions
from coseg.review.guard import guard
from coseg.review.session import Reply, Session

PATIENCE_SECONDS = 3
"""How long a request waits for news, and so how soon a moved photo is noticed."""

_HERE = Path(__file__).parent
_STATIC = {file.name: file for file in (*_HERE.glob("static/*"), _HERE.parent / "report/theme.css")}
# Windows takes these from its registry, where a wrong one would keep the scripts from running.
_TYPES = {".css": "text/css", ".js": "text/javascript"}


def create_app(session: Session, token: str) -> Flask:
    """An application that answers only requests with `token` in their query."""
    app = Flask(__name__, template_folder=".", static_folder=None)
    guard(app, token)
    board, actions = session.board, Actions(session)

    @app.get("/")
    def page() -> Response:
        nonce = secrets.token_urlsafe()
        html = render_template(
            "review.html",
            title=board.job.inputs.root and board.job.inputs.root.name,
            job=board.job,
            doubtful=DOUBTFUL,
            nonce=nonce,
            # Lets one script import another by its plain name, though each needs the token.
            imports={f"/static/{name}": url_for("static", filename=name) for name in _STATIC},
        )
        response = make_response(html.encode(errors="replace"))
        response.content_security_policy.update(
            {
                "default-src": "'self'",
                "script-src": f"'self' 'nonce-{nonce}'",
                "img-src": "'self' data:",
                "frame-ancestors": "'none'",
            }
        )
        return response

    @app.get("/static/<filename>")
    def static(filename: str) -> Response:
        file = _STATIC.get(filename) or abort(404)
        return Response(file.read_bytes(), mimetype=_TYPES.get(file.suffix))

    @app.get("/state")
    def state() -> dict[str, Any]:
        session.look_for_photos()
        return board.changes(request.args.get("since", -1, type=int), PATIENCE_SECONDS)

    def listed(index: int) -> int:
        return index if index < len(board.states) else abort(404)

    @app.get("/photos/<int:index>/preview")
    def preview(index: int) -> Response:
        jpeg = pictures.preview(board.states[listed(index)])
        return Response(jpeg, mimetype="image/jpeg")

    @app.get("/photos/<int:index>/original")
    def original(index: int) -> Response:
        jpeg = pictures.original(session.usable(listed(index)), zoomed="zoomed" in request.args)
        return Response(jpeg, mimetype="image/jpeg")

    @app.get("/photos/<int:index>/outline")
    def outline(index: int) -> dict[str, Any]:
        return session.outline(listed(index))

    @app.get("/photos/<int:index>/prepare")
    def prepare(index: int) -> dict[str, Any]:
        session.prepare(listed(index))
        return {}

    @app.post("/actions")
    def act() -> Reply:
        try:
            return actions.perform(msgspec.json.decode(request.get_data(), type=list[Action]))
        except msgspec.DecodeError as error:
            raise CosegError(f"The page sent a faulty action: {error}. Reload it.") from error

    @app.errorhandler(CosegError)
    def _explain(error: CosegError) -> tuple[dict[str, str], int]:
        return {"error": str(error)}, 409

    return app
