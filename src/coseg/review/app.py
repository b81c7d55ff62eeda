"""The page and its requests. A photo is addressed by its position, so no request names a file."""

import secrets
from pathlib import Path
from typing import Any

from flask import Flask, Response, abort, make_response, render_template, request, url_for

from coseg.core.errors import CosegError
from coseg.report import DOUBTFUL
from coseg.review import pictures
from coseg.review.guard import guard
from coseg.review.session import Reply, Session

PATIENCE_SECONDS = 20

_HERE = Path(__file__).parent
_STATIC = {file.name: file for file in (*_HERE.glob("static/*"), _HERE.parent / "report/theme.css")}
# Windows takes these from its registry, where a wrong one would keep the scripts from running.
_TYPES = {".css": "text/css", ".js": "text/javascript"}


def create_app(session: Session, token: str) -> Flask:
    """An application that answers only requests with `token` in their query."""
    app = Flask(__name__, template_folder=".", static_folder=None)
    guard(app, token)
    board = session.board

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

    @app.post("/photos/<int:index>/<any(include, exclude):kind>/<int:x>/<int:y>")
    def point(index: int, kind: str, x: int, y: int) -> Reply:
        return session.point(listed(index), x, y, is_object=kind == "include")

    @app.post("/photos/<int:index>/<any(correct, absent):kind>")
    def freeze(index: int, kind: str) -> Reply:
        return session.freeze(listed(index), is_absent=kind == "absent")

    @app.post("/photos/<int:index>/thaw")
    def thaw(index: int) -> Reply:
        return session.thaw(listed(index))

    @app.post("/photos/<int:index>/reset")
    def reset(index: int) -> Reply:
        return session.reset(listed(index))

    app.post("/undo")(session.undo)
    app.post("/redo")(session.redo)

    @app.post("/save")
    def save() -> dict[str, Any]:
        session.save()
        return {}

    @app.errorhandler(CosegError)
    def _explain(error: CosegError) -> tuple[dict[str, str], int]:
        return {"error": str(error)}, 409

    return app
