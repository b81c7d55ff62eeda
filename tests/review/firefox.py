"""Debian's Firefox behind the few calls of Playwright's `Page` that the tests use.

Playwright drives only its own build, so this speaks Firefox's built-in Marionette protocol.
"""

import json
import socket
import subprocess
import time
from contextlib import contextmanager
from types import SimpleNamespace

KEYS = {"Enter": "\ue007", "Escape": "\ue00c", "ArrowLeft": "\ue012", "ArrowRight": "\ue014"}
BUTTONS = {"left": 0, "right": 2}


@contextmanager
def firefox_page(program, profile):
    (profile / "user.js").write_text('user_pref("marionette.port", 0);')
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            port = profile / "MarionetteActivePort"
            while not (port.exists() and port.read_text()):
                assert process.poll() is None, "Firefox did not start"
                time.sleep(0.1)
            address = "127.0.0.1", int(port.read_text())
            with socket.create_connection(address, 120) as link, link.makefile("rwb") as stream:
                yield Page(stream)
        finally:
            process.terminate()


class Page:
    def __init__(self, stream):
        self._stream, self._pointer = stream, {"x": 0, "y": 0}
        self._read()
        self._ask("NewSession")
        self.keyboard = SimpleNamespace(press=self._press)
        self.mouse = SimpleNamespace(
            move=self._move,
            down=lambda button="left": self._button("pointerDown", button),
            up=lambda button="left": self._button("pointerUp", button),
            wheel=self._wheel,
        )

    def goto(self, url):
        self._ask("Navigate", url=url)

    def reload(self):
        self._ask("Refresh")

    def evaluate(self, expression):
        return self._ask("ExecuteScript", script=f"return ({expression})", args=[], sandbox=None)

    def set_viewport_size(self, size):
        across, down = self.evaluate("[outerWidth - innerWidth, outerHeight - innerHeight]")
        self._ask("SetWindowRect", width=size["width"] + across, height=size["height"] + down)

    def _press(self, key):
        key = KEYS.get(key, key)
        self._act("key", {"type": "keyDown", "value": key}, {"type": "keyUp", "value": key})

    def _move(self, x, y):
        self._pointer = {"x": round(x), "y": round(y)}
        self._act("pointer", {"type": "pointerMove", **self._pointer})

    def _button(self, change, button):
        self._act("pointer", {"type": change, "button": BUTTONS[button]})

    def _wheel(self, across, down):
        self._act("wheel", {"type": "scroll", "deltaX": across, "deltaY": down, **self._pointer})

    def _act(self, device, *actions):
        self._ask("PerformActions", actions=[{"type": device, "id": device, "actions": actions}])

    def _ask(self, command, **arguments):
        message = json.dumps([0, 0, f"WebDriver:{command}", arguments]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        *_, error, result = self._read()
        assert not error, error
        return result.get("value") if isinstance(result, dict) else result

    def _read(self):
        length = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(length)))
