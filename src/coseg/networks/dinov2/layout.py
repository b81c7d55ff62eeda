"""What the small and base sizes of DINOv2 have in common."""

PATCH = 14
HEAD_WIDTH = 64
SPECIAL_TOKENS = 5
"""The class token and four registers come before the patches."""
EPSILON = 1e-6
DEPTHS = (9, 11, 12)
"""The blocks whose output is used: a middle one, the last but one, and the last."""
