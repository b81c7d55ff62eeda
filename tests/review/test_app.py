import io
import re
import signal
import socket
import subprocess
import sys
import urllib.request
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from coseg.core.errors import CosegError
from coseg.review.app import create_app
from coseg.review.server import serve
from tests.colours import BLUE, settled

TOKEN = {"token": "secret"}


@pytest.fixture
def client(session):
    return create_app(session, "secret").test_client()


@pytest.mark.parametrize("query", [{}, {"token": ""}, {"token": "secre"}, {"token": "é"}])
def test_every_route_needs_the_token(client, out, query):
    values = {"index": 0, "x": 1, "y": 1, "filename": "review.js"}
    for rule in client.application.url_map.iter_rules():
        kind = "include" if rule.endpoint == "point" else "absent"
        _, path = rule.build({**values, "kind": kind}, append_unknown=False)
        method = "POST" if "POST" in rule.methods else "GET"
        response = client.open(path, method=method, query_string=query)
        assert response.status_code == 403, path
        assert "secret" not in response.text
    assert not (out / "corrections.json").exists()


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "127.0.0.1:8000", "Origin": "http://127.0.0.1:8000"}, 200),
        ({"Host": "localhost:8000"}, 200),
        ({"Host": "example.test"}, 400),
        ({"Host": "localhost.example.test"}, 400),
        ({"Origin": "http://example.test"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "127.0.0.1:8000", "Origin": "http://127.0.0.1:8001"}, 403),
    ],
)
def test_host_and_origin_are_checked(client, headers, status):
    assert client.post("/save", query_string=TOKEN, headers=headers).status_code == status


@pytest.mark.parametrize(
    "path",
    ["/photos/7/original", "/photos/-1/preview", "/static/../app.py", "/results.json"],
)
def test_nothing_but_listed_photos_is_served(client, path):
    assert client.get(path, query_string=TOKEN).status_code == 404


def test_a_refusal_gives_its_reason(client):
    response = client.post("/photos/0/include/160/0", query_string=TOKEN)
    assert (response.status_code, response.json) == (
        409,
        {"error": "The point 160,0 is outside a/0.png."},
    )


def test_previews_follow_the_drafts(client, session):
    def blueness():
        jpeg = client.get("/photos/3/preview", query_string=TOKEN).data
        return np.asarray(Image.open(io.BytesIO(jpeg)))[BLUE[1], BLUE[0], 2]

    assert blueness() > 200
    client.post(f"/photos/0/exclude/{BLUE[0]}/{BLUE[1]}", query_string=TOKEN)
    settled(session)
    assert blueness() < 130


def test_the_state_holds_only_what_is_new(client, session):
    since = settled(session)["status"]["revision"]
    client.post("/photos/5/absent", query_string=TOKEN)
    settled(session)
    news = client.get("/state", query_string={**TOKEN, "since": since}).json
    assert [photo["id"] for photo in news["photos"]] == [5, 6]


def test_a_port_in_use_is_explained(run, out):
    run()
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(CosegError, match="Cannot listen"),
        serve(out, taken.getsockname()[1]),
    ):
        pass


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C is sent as a POSIX signal")
def test_the_command_prints_one_address_and_stops_on_ctrl_c(run, out, pytestconfig):
    run()
    script = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "from coseg.methods.registry import METHODS; from coseg.cli import main;"
        "METHODS['colours'] = 'tests.colours:Colours'; main()"
    )
    command = [sys.executable, "-c", script, "review", out]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, cwd=pytestconfig.rootpath
    ) as process:
        try:
            line = process.stderr.readline()
            root, query = re.search(r"(http://127\.0\.0\.1:\d+)/(\?token=.{32})$", line).groups()
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            direct.open(f"{root}/photos/0/absent{query}", data=b"").close()
        finally:
            process.send_signal(signal.SIGINT)
        rest = process.stderr.read()
    assert process.returncode == 0
    assert "corrections are kept" in rest
    assert "token" not in rest


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has other permissions")
def test_the_browser_gets_the_token_through_a_private_file(run, out, command, monkeypatch):
    def launch(address):
        file = Path(urllib.request.url2pathname(address.removeprefix("file://")))
        seen.extend([address, file.read_text(), file.parent.stat().st_mode & 0o777])
        with pytest.raises(CosegError, match=r"in use by `coseg review` at http://[\d.:]+/ \("):
            run()
        raise KeyboardInterrupt

    run()
    seen = []
    monkeypatch.setenv("FORCE_COLOR", "1")  # As on a terminal.
    monkeypatch.setattr(sys.modules["coseg.cli.review"], "launch", launch)
    [token] = re.findall(r"token=([\w-]+)", command("review", out)[2])
    address, page, mode = seen
    assert (token in address, token in page, mode) == (False, True, 0o700)
