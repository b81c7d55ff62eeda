"""A small group with known masks, composed from the public-domain photos of scikit-image."""

import io
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageOps
from skimage import data

from coseg.core.arrays import Mask, Picture
from coseg.core.errors import CosegError
from coseg.core.png import encode_mask
from coseg.evaluation.scoring import Evaluation, add_to_report, evaluate
from coseg.io.files import MARKER
from coseg.pipeline.api import segment
from coseg.pipeline.results import Results
from coseg.pipeline.run import Progress
from coseg.store.folder import OwnedFolder
from coseg.store.results_file import INDEX

SIZE = (560, 420)
# A photo with a prominent object of its own; then the cup's width, left, top and turn in it.
SCENES = (
    ("astronaut", 170, 365, 230, -10),
    ("chelsea", 170, 15, 235, 12),
    ("camera", 190, 350, 215, 0),
    ("rocket", 200, 330, 40, -22),
    ("coins", 230, 40, 150, 20),
    ("retina", 150, 385, 260, -5),
)
# The saucer and the cup in `data.coffee`, each as the box around an ellipse.
CUP_OUTLINE = ((77, 62, 480, 386), (172, 18, 409, 208))


def demo_group() -> Iterator[tuple[str, Picture, Mask]]:
    """Each scene's name, its picture with the cup in it, and the cup's true mask."""
    cup = Image.fromarray(data.coffee())
    outline = Image.new("L", cup.size)
    for box in CUP_OUTLINE:
        ImageDraw.Draw(outline).ellipse(box, fill=255)
    cup.putalpha(outline)
    for name, width, left, top, turn in SCENES:
        scene = Image.fromarray(getattr(data, name)()).convert("RGB")
        scene = ImageOps.fit(scene, SIZE, centering=(0.5, 0.1))
        turned = cup.rotate(turn, Image.Resampling.BICUBIC, expand=True)
        sprite = ImageOps.contain(turned.crop(turned.getbbox()), (width, width))
        layer = Image.new("RGBA", SIZE)
        layer.paste(sprite, (left, top))
        scene.paste(layer, mask=layer)
        yield name, np.asarray(scene), np.asarray(layer.getchannel("A")) > 127


def run_demo(out: Path, progress: Progress | None = None) -> tuple[Results, Evaluation]:
    """Write the group to ``out/photos`` and ``out/truth``, segment it into `out`, and score it."""
    if (out / INDEX).exists() and not (out / "photos" / MARKER).exists():
        raise CosegError(f"{out} holds the results of a run. Choose another folder for the demo.")
    files: dict[str, dict[str, bytes]] = {"photos": {}, "truth": {}}
    for name, picture, mask in demo_group():
        jpeg = io.BytesIO()
        Image.fromarray(picture).save(jpeg, "JPEG", quality=92)
        files["photos"][f"{name}.jpg"] = jpeg.getvalue()
        files["truth"][f"{name}.png"] = encode_mask(mask)

    OwnedFolder(out).claim([])
    for subfolder, contents in files.items():
        folder = OwnedFolder(out / subfolder, kind="demo")
        folder.claim(contents)
        for name, content in contents.items():
            folder.write(name, content)
    results = segment(out / "photos", out=out, progress=progress)
    evaluation = evaluate(results, out / "truth")
    add_to_report(results, evaluation)
    return results, evaluation
