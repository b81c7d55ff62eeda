"""Local shape transfer (Teng et al., BMVC 2016). See docs/methods/shape-transfer.md."""

from coseg.methods.shape_transfer.method import ShapeTransfer

__all__ = ["ShapeTransfer"]
