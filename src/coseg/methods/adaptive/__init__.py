"""Feature-adaptive co-segmentation (Meng et al., IEEE TIP 2013). See docs/methods/adaptive.md."""

from coseg.methods.adaptive.method import Adaptive

__all__ = ["Adaptive"]
