"""A method whose every answer is obvious, and photos for it: a red square and a blue one."""

import time
from dataclasses import dataclass

import numpy as np
from PIL import Image

from coseg.core.arrays import Array
from coseg.core.grids import coverage, resize
from coseg.core.prediction import Prediction
from coseg.methods.base import Method

RED, BLUE = (40, 60), (120, 60)
"""A point in each square of every photo."""

STRIPE = np.tile((np.arange(160) >= 30) & (np.arange(160) < 130), (120, 1))
"""A mask that the method never gives."""


@dataclass(frozen=True)
class Channels:
    """The bright channel of each pixel, or -1; or, as a model, the channels of the object."""

    values: Array


@dataclass(frozen=True)
class SameColour:
    """Selects the colour at a point, or at the centre of a box."""

    def __call__(self, crop, mask, prompt, earlier):
        x, y = np.mean(prompt.pixels, axis=0).astype(int)
        picture = resize(crop, mask.shape).astype(np.float32)
        return 8 - np.abs(picture - picture[y, x]).max(axis=2).clip(max=190) / 12


@dataclass(frozen=True, kw_only=True)
class Colours(Method):
    """The object has every bright colour that no correction has taken away."""

    name = "colours"
    features_type = model_type = Channels
    takes_prompts = True
    pixels = 80 * 60
    sample_size = 2
    feature_key = "channels"
    selector = SameColour()

    def describe(self, picture):
        return Channels(np.where(picture.max(axis=2) > 150, picture.argmax(axis=2), -1))

    def fit(self, sample, parallel):
        model = Channels(np.arange(3))
        return model, list(parallel(lambda each: self.predict(model, each), sample))

    def teach(self, model, sample, lessons, parallel):
        unwanted = [colour for each in lessons for colour in _taken_away(each)]
        return Channels(np.setdiff1d(model.values, unwanted))

    def predict(self, model, features):
        return Prediction.of(np.isin(features.values, model.values), 0.8)

    def learned(self, model):
        return {"Colours": {"blue": float(2 in model.values)}}


@dataclass(frozen=True, kw_only=True)
class Deaf(Colours):
    name = "deaf"
    takes_prompts = False
    selector = None


def _taken_away(lesson):
    channels = lesson.features.values
    before, after = (coverage(each, channels.shape) for each in (lesson.before, lesson.after))
    gone = (each for each in range(3) if before[channels == each].sum() > 0)
    return [each for each in gone if after[channels == each].mean() < 0.004]


def write_photo(file, number):
    picture = np.full((120, 160, 3), 40 + number, np.uint8)
    picture[40:80, 20:60] = 230, 0, 0
    picture[40:80, 100:140] = 0, 0, 230
    file.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(picture).save(file)


def paint(file, mask):
    """Save a mask as an image editor would."""
    Image.fromarray(mask).convert("RGBA").save(file)


def squares(mask):
    """Whether a full-size mask holds the red square, and the blue one."""
    return bool(mask[50:70, 30:50].mean() > 0.9), bool(mask[50:70, 110:130].mean() > 0.9)


def settled(session, despite_saving=False):
    """The state of a session once nothing is left to do in the background."""
    deadline, since = time.monotonic() + 60, -1
    while time.monotonic() < deadline:
        status = session.board.changes(since, 1)["status"]
        if not status["updating"] and (despite_saving or status["saving"] is None):
            return session.board.changes()
        since = status["revision"]
    raise TimeoutError
