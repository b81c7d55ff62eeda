"""SAM 2.1 (Ravi et al., 2024): the outline of what is in a box. It was trained on masks."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from transformers import Sam2Config, Sam2Model

from coseg.core.arrays import Floats, Picture
from coseg.networks.pixels import normalised_pixels
from coseg.networks.weights import CONFIG, TENSORS

SIDE = 640
"""It was trained at 1024, which takes four times as long."""


class Sam:
    """Encodes a picture once, and then outlines boxes in it cheaply; from any number of threads."""

    def __init__(self, folder: Path, device: str) -> None:
        config = json.loads((folder / CONFIG).read_bytes())
        sizes = [[SIDE // stride] * 2 for stride in (4, 8, 16)]
        config["vision_config"]["backbone_feature_sizes"] = sizes
        config["prompt_encoder_config"]["image_size"] = SIDE
        model = Sam2Model(Sam2Config.from_dict(config))
        # The file also holds the parts that track objects through video.
        tensors = load_file(folder / TENSORS)
        model.load_state_dict({name: tensors[name] for name in model.state_dict()})
        self._model, self._device = model.to(device).eval(), device
        self._threads = torch.get_num_threads()

        abilities = torch.cpu.get_capabilities()
        is_quick = device != "cpu" or abilities.get("avx512_bf16") or abilities.get("amx_bf16")
        self._precision = torch.bfloat16 if is_quick else torch.float32
        decoder = model.mask_decoder
        for encoding_part in (model.vision_encoder, decoder.conv_s0, decoder.conv_s1):
            encoding_part.to(self._precision)

    def encode(self, picture: Picture) -> tuple[Floats, ...]:
        """The picture as three float16 maps of features."""
        pixels = torch.from_numpy(normalised_pixels(picture, (SIDE, SIDE))).permute(2, 0, 1)
        with self._one_thread():
            maps = self._model.get_image_embeddings(pixels[None].to(self._device, self._precision))
            return tuple(each.half().contiguous().cpu().numpy() for each in maps)

    def outline(self, encoding: Sequence[Floats], boxes: Floats) -> Floats:
        """Three guesses for each box, as ``(boxes, 3, SIDE / 4, SIDE / 4)`` logits.

        Boxes are ``(left, top, right, bottom)``, as shares of the width and height.
        """
        with self._one_thread():
            *maps, corners = (
                torch.from_numpy(each.astype(np.float32)).to(self._device)
                for each in (*encoding, boxes[None] * SIDE)
            )
            output = self._model(image_embeddings=maps, input_boxes=corners)
            logits: Floats = output.pred_masks[0].cpu().numpy()
        return logits

    @contextmanager
    def _one_thread(self) -> Iterator[None]:
        """Photos run side by side already."""
        torch.get_num_threads()  # Sets up this thread, which would otherwise undo the next line.
        torch.set_num_threads(1)
        try:
            with torch.inference_mode():
                yield
        finally:
            torch.set_num_threads(self._threads)
