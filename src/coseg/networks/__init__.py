"""Pretrained networks: their weights, and ways to run them."""
