"""Measurements of accuracy, time and memory. See docs/benchmarks.md."""
