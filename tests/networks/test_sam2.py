import numpy as np
import pytest
from skimage import data

from coseg.methods.consensus.affinity import unit
from coseg.networks.loading import assembled, load_sam
from coseg.networks.pixels import normalised_pixels
from coseg.networks.sam2.layout import token_order
from coseg.networks.sam2.predictor import Label, Sam
from coseg.networks.weights import SAM

CLICKS = [(0.5, 0.5, Label.OBJECT), (0.1, 0.1, Label.TOP_LEFT), (0.8, 0.95, Label.BOTTOM_RIGHT)]


@pytest.fixture(scope="module")
def torch():
    pytest.importorskip("transformers", reason="needs the [torch] extra")
    return pytest.importorskip("torch", reason="needs the [torch] extra")


@pytest.mark.parametrize("size", [(448, 448), (224, 672), (384, 512)])
def test_every_four_tokens_that_pool_are_neighbours_at_each_level(size):
    y, x = np.divmod(token_order(size).ravel(), size[1] // 4)
    assert len({*zip(y, x, strict=True)}) == size[0] * size[1] // 16
    for level in (1, 2, 3):
        for axis in (y, x):
            assert not np.ptp((axis >> level).reshape(-1, 4**level), axis=1).any()


@pytest.mark.parametrize("with_mask", [False, True])
@pytest.mark.parametrize("picture", [data.coffee(), data.astronaut()], ids=["wide", "square"])
def test_masks_and_overlaps_are_those_of_transformers(torch, picture, with_mask):
    from coseg.networks.sam2.on_torch import load_model

    sam, side = load_sam(SAM, "cpu"), 448
    embedding = sam.encode(picture, (side, side))
    earlier = sam.decode(embedding, CLICKS)[0][1] if with_mask else None
    logits, overlaps = sam.decode(embedding, CLICKS, earlier)

    model = load_model(SAM.locate())
    model.backbone_feature_sizes = [(side // stride,) * 2 for stride in (4, 8, 16)]
    prompts = model.prompt_encoder
    prompts.mask_input_size, _, prompts.image_embedding_size = model.backbone_feature_sizes
    prompts.input_image_size = side
    places = torch.tensor([click[:2] for click in CLICKS]) * side - 0.5
    with torch.inference_mode():
        expected = model(
            torch.from_numpy(normalised_pixels(picture, (side, side))).permute(2, 0, 1)[None],
            input_points=places[None, None, :1],
            input_boxes=places[1:].reshape(1, 1, 4),
            input_masks=torch.from_numpy(earlier)[None, None] if with_mask else None,
        )
    assert np.mean((logits[1:] > 0) == (expected.pred_masks[0, 0].numpy() > 0)) > 0.99
    assert np.abs(logits[1:] - expected.pred_masks[0, 0].numpy()).mean() < 0.25
    np.testing.assert_allclose(overlaps[1:], expected.iou_scores[0, 0], atol=0.03)


@pytest.mark.parametrize("size", [(448, 448), (448, 672)])
def test_the_gpu_encoder_agrees_with_onnx_when_run_on_the_cpu(torch, size):
    from coseg.networks.sam2.on_torch import TorchEncoder

    on_torch = Sam(assembled(SAM, "sam2"), TorchEncoder(SAM.locate(), "cpu"))
    ours, theirs = (each.encode(data.coffee(), size) for each in (load_sam(SAM, "cpu"), on_torch))
    for first, second in zip(ours.maps, theirs.maps, strict=True):
        assert np.sum(unit(first).ravel() * unit(second).ravel()) / second.shape[1] > 0.99
    masks = [on_torch.decode(each, CLICKS)[0] > 0 for each in (ours, theirs)]
    assert np.mean(masks[0] == masks[1]) > 0.99
