"""Files in and out: finding and decoding photos, naming their masks, and writing atomically."""
