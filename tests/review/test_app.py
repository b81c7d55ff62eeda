import io
import json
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
from coseg.review.pictures import svg_path
from coseg.review.server import serve
from coseg.store.corrections import load_corrections
from tests.colours import BLUE, settled

ABSENT = {"id": "a", "kind": "mark", "photo": 0, "verdict": "absent"}
TOKEN = {"token": "secret"}


@pytest.fixture
def client(session):
    return create_app(session, "secret").test_client()


@pytest.mark.parametrize("query", [{}, {"token": ""}, {"token": "secre"}, {"token": "é"}])
def test_every_route_needs_the_token(client, out, query):
    values = {"index": 0, "filename": "review.js"}
    for rule in client.application.url_map.iter_rules():
        _, path = rule.build(values, append_unknown=False)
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
    assert (
        client.post("/actions", json=[], query_string=TOKEN, headers=headers).status_code == status
    )


@pytest.mark.parametrize(
    "path",
    ["/photos/7/original", "/photos/-1/preview", "/static/../app.py", "/results.json"],
)
def test_nothing_but_listed_photos_is_served(client, path):
    assert client.get(path, query_string=TOKEN).status_code == 404


def click(client, photo, x, y, name="first"):
    point = {"type": "point", "x": x, "y": y, "is_object": False}
    action = {"id": name, "kind": "draw", "photo": photo, "prompt": point}
    return client.post("/actions", query_string=TOKEN, json=[action]).json


@pytest.mark.parametrize(
    ("photo", "x", "reason"),
    [
        (0, 160, "outside a/0.png, which is 160x120"),
        (7, 0, "no photo 7"),
        (0, 0.5, "faulty action"),
    ],
)
def test_a_refusal_gives_its_reason(client, photo, x, reason):
    assert reason in click(client, photo, x, 0)["error"]


def test_an_action_that_arrives_twice_is_done_once(client, out):
    for name in ("first", "first", "second"):
        click(client, 0, *BLUE, name)
    assert [len(each) for each in load_corrections(out).values()] == [3]


@pytest.mark.parametrize("seed", range(5))
def test_the_outline_encloses_exactly_the_pixels_of_the_mask(seed):
    mask = np.random.default_rng(seed).random((9, 12)) < seed / 4
    filled = np.zeros_like(mask)
    for command, first, second in re.findall(r"([MH])(\d+)[ V](\d+)", svg_path(mask)):
        if command == "M":
            y = int(second)
        else:  # By the even-odd rule, each upright edge flips what lies to its right.
            top, bottom = sorted((y, y := int(second)))
            filled[top:bottom, int(first) :] ^= True
    assert np.array_equal(filled, mask)


def test_previews_follow_the_drafts(client, session):
    def redness():
        jpeg = client.get("/photos/3/preview", query_string=TOKEN).data
        return np.asarray(Image.open(io.BytesIO(jpeg)))[BLUE[1], BLUE[0], 0]

    assert redness() < 20
    click(client, 0, *BLUE)
    settled(session)
    assert redness() > 130  # The colour of what was removed.


def test_the_state_holds_only_what_is_new(client, session):
    since = settled(session)["status"]["revision"]
    click(client, 5, *BLUE)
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
            direct.open(f"{root}/actions{query}", data=json.dumps([ABSENT]).encode()).close()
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
