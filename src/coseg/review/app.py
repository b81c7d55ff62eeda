"""The page and its requests. A photo is addressed by its position, so no request names a file."""

import secrets
from importlib.resources import files
from pathlib import Path
from typing import Any

from flask import Flask, Response, abort, make_response, render_template, request, url_for

from coseg.errors import CosegError
from coseg.report import DOUBTFUL, title_of
from coseg.review.guard import guard
from coseg.review.session import Answer, Session

PATIENCE_SECONDS = 20
SCRIPTS = sorted(file.name for file in (Path(__file__).parent / "static").glob("*.js"))


def create_app(session: Session, token: str) -> Flask:
    """An application that answers only requests with `token` in their query."""
    app = Flask(__name__, template_folder=".")
    guard(app, token)
    board = session.board

    @app.get("/")
    def page() -> Response:
        nonce = secrets.token_urlsafe()
        html = render_template(
            "review.html",
            title=title_of(board.results),
            job=board.job,
            doubtful=DOUBTFUL,
            nonce=nonce,
            # Lets one script import another by its plain name, though each needs the token.
            imports={f"/static/{name}": url_for("static", filename=name) for name in SCRIPTS},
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

    @app.get("/theme.css")
    def theme() -> Response:
        return Response((files("coseg.report") / "theme.css").read_bytes(), mimetype="text/css")

    @app.get("/state")
    def state() -> dict[str, Any]:
        return board.changes(request.args.get("since", -1, type=int), PATIENCE_SECONDS)

    def listed(index: int) -> int:
        return index if index < len(board.photos) else abort(404)

    @app.get("/photos/<int:index>/preview")
    def preview(index: int) -> Response:
        jpeg = session.pictures.preview(board.photos[listed(index)])
        return Response(jpeg, mimetype="image/jpeg")

    @app.get("/photos/<int:index>/original")
    def original(index: int) -> Response:
        photo = session.usable(listed(index))
        jpeg = session.pictures.original(photo, zoomed="zoomed" in request.args)
        return Response(jpeg, mimetype="image/jpeg")

    @app.get("/photos/<int:index>/outline")
    def outline(index: int) -> dict[str, Any]:
        return session.outline(listed(index))

    @app.post("/photos/<int:index>/<any(include, exclude):kind>/<int:x>/<int:y>")
    def point(index: int, kind: str, x: int, y: int) -> Answer:
        return session.point(listed(index), x, y, is_object=kind == "include")

    @app.post("/photos/<int:index>/<any(correct, absent):kind>")
    def freeze(index: int, kind: str) -> Answer:
        return session.freeze(listed(index), is_absent=kind == "absent")

    @app.post("/photos/<int:index>/thaw")
    def thaw(index: int) -> Answer:
        return session.thaw(listed(index))

    @app.post("/photos/<int:index>/reset")
    def reset(index: int) -> Answer:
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
