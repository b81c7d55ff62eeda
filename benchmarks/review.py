"""How long the review page waits: ``python -m benchmarks.review PHOTOS``.

The photos form one group. Each time runs from a request to the last byte of its answer.
"""

import argparse
import json
import tempfile
import time
import urllib.request
import uuid
from pathlib import Path

import numpy as np
from PIL import Image

import coseg
from coseg.core.grids import resize, size_with_area
from coseg.io.decode import decode
from coseg.io.find import find_photos
from coseg.review.server import serve

SCREENFUL = 30


class Page:
    """Makes the requests that the page makes."""

    def __init__(self, address: str) -> None:
        self.root, self.token = address.split("/?")
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        self.photos: dict[int, dict] = {}
        self.status = {"revision": -1}

    def ask(self, path: str, query: str = "", body: bytes | None = None) -> bytes:
        url = f"{self.root}{path}?{self.token}&{query}"
        with self.opener.open(url, body) as response:
            return response.read()

    def act(self, **action: object) -> None:
        self.ask("/actions", body=json.dumps([{"id": uuid.uuid4().hex, **action}]).encode())

    def follow(self, shown: list[int]) -> None:
        """Take news, and the new previews of the photos on screen, until the server is idle."""
        while True:
            news = json.loads(self.ask("/state", f"since={self.status['revision']}"))
            self.status = news["status"]
            for photo in news["photos"]:
                before, self.photos[photo["id"]] = self.photos.get(photo["id"]), photo
                if photo["id"] in shown and before["preview"] != photo["preview"]:
                    self.ask(f"/photos/{photo['id']}/preview")
            if self.status["error"]:
                raise SystemExit(self.status["error"])
            if not self.status["updating"] and self.status["saving"] is None:
                return
            time.sleep(0.06)


def prepare(photos: Path, folder: Path, megapixels: float | None, count: int | None) -> None:
    """Write the photos at the size asked for, and repeat them up to `count`."""
    files = find_photos([photos]).photos[:count]
    for number, file in enumerate(files):
        picture = decode(file).picture
        if megapixels:
            picture = resize(picture, size_with_area(picture.shape, round(megapixels * 1e6)))
        Image.fromarray(picture).save(folder / f"{number}.jpg", quality=90)
    for number in range(len(files), count or 0):
        (folder / f"{number}.jpg").hardlink_to(folder / f"{number % len(files)}.jpg")


def measure(out: Path, clicks: int) -> dict[str, list[np.ndarray]]:
    """Click inside the masks of the first photos, saying "not the object", so that much changes."""
    times: dict[str, list[np.ndarray]] = {}

    def now() -> np.ndarray:
        return np.array([time.perf_counter(), time.process_time()])

    def note(name: str, since: np.ndarray) -> None:
        times.setdefault(name, []).append(now() - since)

    started = now()
    with serve(out) as (address, session):
        page, results = Page(address), session.board.results
        page.follow([])
        note("start, and list the photos", started)
        while not session.board.fits:
            time.sleep(0.01)
        note("start, and be ready for a click", started)
        found = [index for index in page.photos if results[index].status == "found"]
        shown = sorted(found, key=lambda index: results[index].confidence)[:SCREENFUL]
        for index in shown[:clicks]:
            inside = np.argwhere(results[index].mask)
            y, x = inside[len(inside) // 4].tolist()
            started = now()
            page.ask(f"/photos/{index}/original")
            page.ask(f"/photos/{index}/outline")
            note("open a photo", started)
            page.ask(f"/photos/{index}/prepare")
            time.sleep(0.5)  # To aim.
            started = now()
            point = {"type": "point", "x": x, "y": y, "is_object": False}
            page.act(kind="draw", photo=index, prompt=point)
            note("click, until its photo is updated", started)
            page.follow(shown)
            note("click, until the group is updated", started)
            started = now()
            stroke = {"type": "stroke", "pixels": [[x, y], [0, 0]], "width": 20, "is_object": True}
            page.act(kind="draw", photo=index, prompt=stroke)
            note("stroke, until its outline is there", started)
            page.follow(shown)
        started = now()
        page.act(kind="command", name="save")
        page.follow([])
        note("save", started)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--megapixels", type=float, help="resize the photos to this")
    parser.add_argument("--count", type=int, help="take this many photos, repeating if need be")
    parser.add_argument("--clicks", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        photos, out = Path(temporary, "photos"), Path(temporary, "out")
        photos.mkdir()
        prepare(options.photos, photos, options.megapixels, options.count)
        print(coseg.segment(photos, out=out).summary())
        for name, seconds in measure(out, options.clicks).items():
            (wall, cpu), longest = np.median(seconds, axis=0), np.max(seconds, axis=0)[0]
            print(f"{name:<36} median {wall:6.3f} s (CPU {cpu:6.3f} s), longest {longest:6.3f} s")


if __name__ == "__main__":
    main()
