"""The choices that the command line and Python share. Importing them costs nothing."""

from typing import Literal

MethodName = Literal["consensus", "shape-transfer", "adaptive"]
Quality = Literal["fast", "balanced", "best"]
Device = Literal["auto", "cpu", "cuda", "mps"]
