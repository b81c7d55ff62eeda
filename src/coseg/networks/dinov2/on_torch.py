"""DINOv2 on a GPU, through PyTorch."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel
from transformers.utils.logging import set_tqdm_hook

from coseg.core.arrays import Floats
from coseg.networks.batching import Batcher
from coseg.networks.dinov2.layout import DEPTHS

BATCH = 16


class TorchNetwork:
    """Runs the pictures that threads ask for in batches, at half precision on a GPU."""

    def __init__(self, folder: Path, device: str) -> None:
        self._device = device
        self._precision = torch.float32 if device == "cpu" else torch.float16
        with _no_progress_bars():
            self._model = AutoModel.from_pretrained(folder, dtype=self._precision).to(device).eval()
        self._batcher = Batcher(self._run, BATCH)
        # Hooks see a block's own output; `hidden_states` has the final norm applied to the last.
        self._states: list[torch.Tensor] = []
        for depth in DEPTHS:
            block = self._model.encoder.layer[depth - 1]
            block.register_forward_hook(lambda _block, _inputs, out: self._states.append(out))

    def __call__(self, pixels: Floats) -> list[Floats]:
        return list(self._batcher(pixels).astype(np.float32))

    def _run(self, batch: list[Floats]) -> list[Floats]:
        pixels = torch.from_numpy(np.stack(batch)).to(self._device, self._precision)
        self._states.clear()
        with torch.inference_mode():
            self._model(pixel_values=pixels.permute(0, 3, 1, 2))
            return list(torch.stack(self._states, dim=1).cpu().numpy())


@contextmanager
def _no_progress_bars() -> Iterator[None]:
    previous = set_tqdm_hook(lambda bar, args, options: bar(*args, **options | {"disable": True}))
    try:
        yield
    finally:
        set_tqdm_hook(previous)
