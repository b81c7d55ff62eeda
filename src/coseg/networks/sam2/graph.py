"""Both of SAM's graphs, and the tensors that turn places and prompts into their inputs."""

import numpy as np

from coseg.networks.onnx_session import Assembly
from coseg.networks.sam2.decoder import decoder_model
from coseg.networks.sam2.encoder import encoder_model
from coseg.networks.weights import Weights


def assemble(weights: Weights) -> Assembly:
    labels = [weights(f"prompt_encoder.{name}_embed.weight") for name in ("point", "not_a_point")]
    tensors = {
        "background": weights("vision_encoder.backbone.pos_embed")[0].transpose(1, 2, 0),
        "window": weights("vision_encoder.backbone.pos_embed_window")[0].transpose(1, 2, 0),
        "frequencies": weights("shared_image_embedding.positional_embedding"),
        "labels": np.concatenate(labels),
    }
    return Assembly((encoder_model(weights), decoder_model(weights)), tensors)
