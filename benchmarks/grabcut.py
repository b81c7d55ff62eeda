"""The baseline: OpenCV's GrabCut, 5 iterations from a box 8 px inside the frame.

Run as ``python -m benchmarks.grabcut PHOTOS OUT``, with one process for each core.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import cv2
import numpy as np

MARGIN, ITERATIONS = 8, 5


def grabcut(photo: Path, mask: Path) -> None:
    cv2.setNumThreads(1)
    cv2.setRNGSeed(0)
    picture = cv2.imread(str(photo))
    height, width = picture.shape[:2]
    labels = np.zeros((height, width), np.uint8)
    box = (MARGIN, MARGIN, width - 2 * MARGIN, height - 2 * MARGIN)
    cv2.grabCut(picture, labels, box, None, None, ITERATIONS, cv2.GC_INIT_WITH_RECT)
    mask.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(mask), (labels & 1) * 255)


if __name__ == "__main__":
    root, out = map(Path, sys.argv[1:])
    photos = sorted(root.glob("*/*"))
    masks = [out / "masks" / photo.relative_to(root).with_suffix(".png") for photo in photos]
    with ProcessPoolExecutor(cv2.getNumberOfCPUs()) as pool:
        list(pool.map(grabcut, photos, masks))
