"""The default method: what stands out in each photo and recurs in all teaches one linear score."""

from coseg.methods.consensus.method import Consensus

__all__ = ["Consensus"]
