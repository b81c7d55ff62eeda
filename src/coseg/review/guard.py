"""Keeping out other users of the computer, and other sites open in the browser."""

import secrets
from typing import Any

from flask import Flask, Response, abort, request


def guard(app: Flask, token: str) -> None:
    """Refuse each request without `token` in its query, or from another host or origin.

    A cookie would be handier, but browsers send it to every port of the host.
    """
    # Any other name that leads here belongs to a site that has pointed it at loopback.
    app.config["TRUSTED_HOSTS"] = ["127.0.0.1", "localhost"]

    @app.before_request
    def _check() -> None:
        own_origin = f"http://{request.host}"
        if request.headers.get("Origin", own_origin) != own_origin:
            abort(403, "Requests from other sites are refused.")
        given = request.args.get("token", "").encode(errors="replace")
        if not secrets.compare_digest(given, token.encode()):
            abort(403, "Open the whole address that `coseg review` printed, with its token.")

    @app.url_defaults
    def _add_token(_endpoint: str, values: dict[str, Any]) -> None:
        values["token"] = token

    @app.after_request
    def _keep_private(response: Response) -> Response:
        response.headers["Cache-Control"] = "no-store"
        response.headers["Cross-Origin-Resource-Policy"] = "same-origin"
        response.headers["Referrer-Policy"] = "same-origin"
        response.headers["X-Content-Type-Options"] = "nosniff"
        return response
