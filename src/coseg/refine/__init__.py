"""From a coarse prediction to exact pixels, for any method."""
