"""Scoring masks against true ones, and a small group of photos to try that on."""
