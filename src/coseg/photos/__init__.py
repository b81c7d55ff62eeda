"""Photos in: finding the files, naming their masks, and the only decoder."""
