import numpy as np
import pytest
from skimage import data

from coseg.methods.consensus.affinity import unit
from coseg.networks.dinov2.layout import PATCH, SPECIAL_TOKENS
from coseg.networks.dinov2.tokens import Dinov2
from coseg.networks.loading import load_dinov2
from coseg.networks.pixels import normalised_pixels
from coseg.networks.weights import DINOV2

SMALL = DINOV2["small"]
PICTURES = {"square": data.astronaut(), "wide": data.coffee(), "tall": data.rocket()[:, 220:420]}


@pytest.fixture(scope="module")
def torch():
    pytest.importorskip("transformers", reason="needs the [torch] extra")
    return pytest.importorskip("torch", reason="needs the [torch] extra")


def mean_cosine(first, second):
    return np.sum(unit(first) * unit(second), axis=-1).mean()


@pytest.mark.parametrize("name", PICTURES)
def test_tokens_and_attention_are_those_of_transformers(torch, name):
    from transformers import AutoModel

    tokens = load_dinov2(SMALL, "cpu")(PICTURES[name], 500)

    rows, columns, _ = tokens.last.shape
    pixels = normalised_pixels(PICTURES[name], (rows * PATCH, columns * PATCH))
    model = AutoModel.from_pretrained(SMALL.locate(), attn_implementation="eager")
    with torch.inference_mode():
        batch = torch.from_numpy(pixels).permute(2, 0, 1)[None]
        output = model(batch, output_attentions=True, output_hidden_states=True)
        middle = model.layernorm(output.hidden_states[9])
    for ours, theirs in ((tokens.last, output.last_hidden_state), (tokens.middle, middle)):
        assert mean_cosine(ours, theirs[0, SPECIAL_TOKENS:].numpy().reshape(ours.shape)) >= 0.99
    attention = output.attentions[-1][0, :, 0, SPECIAL_TOKENS:].numpy()
    assert mean_cosine(np.exp(tokens.attention.reshape(attention.shape)), attention) >= 0.95


def test_the_gpu_back_end_agrees_with_onnx_when_run_on_the_cpu(torch):
    from coseg.networks.dinov2.on_torch import TorchNetwork

    folder = SMALL.locate()
    expected = load_dinov2(SMALL, "cpu")(PICTURES["wide"], 300)
    tokens = Dinov2(TorchNetwork(folder, "cpu"), SMALL.open())(PICTURES["wide"], 300)
    assert mean_cosine(tokens.last, expected.last) >= 0.99
    assert mean_cosine(tokens.middle, expected.middle) >= 0.99
