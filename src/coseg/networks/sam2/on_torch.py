"""SAM's image encoder on a GPU, through PyTorch. The decoder is small, and stays on the CPU."""

import json
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from transformers import Sam2Config, Sam2Model

from coseg.core.arrays import Floats
from coseg.networks.batching import Batcher
from coseg.networks.sam2.layout import STRIDE, token_order
from coseg.networks.weights import CONFIG, TENSORS

BATCH = 4


def load_model(folder: Path) -> Sam2Model:
    model = Sam2Model(Sam2Config.from_dict(json.loads((folder / CONFIG).read_bytes())))
    tensors = load_file(folder / TENSORS)  # It also holds the parts that track through video.
    model.load_state_dict({name: tensors[name] for name in model.state_dict()})
    model.train(False)
    return model


class TorchEncoder:
    """Runs the pictures that threads ask for in batches, one batch at a time."""

    def __init__(self, folder: Path, device: str) -> None:
        self._model, self._device = load_model(folder).to(device), device
        self._batcher = Batcher(self._run, BATCH)

    def __call__(self, pixels: Floats) -> list[Floats]:
        height, width, _ = pixels.shape
        y, x = np.divmod(token_order((height, width)).ravel(), width // STRIDE)
        maps = []
        for level, tokens in enumerate(self._batcher(pixels)):
            places = (y >> level) * (width // STRIDE >> level) + (x >> level)
            maps.append(tokens[places[:: 4**level]][None])
        return maps

    def _run(self, batch: list[Floats]) -> list[tuple[Floats, ...]]:
        pixels = torch.from_numpy(np.stack(batch)).to(self._device).permute(0, 3, 1, 2)
        with torch.inference_mode():
            *fine, coarse = self._model.get_image_features(pixels).fpn_hidden_states
            maps = (*fine, coarse + self._model.no_memory_embedding)
            return list(zip(*(each.transpose(0, 1).cpu().numpy() for each in maps), strict=True))
