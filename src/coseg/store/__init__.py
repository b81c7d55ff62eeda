"""All that is kept on disk: output folders, corrections, model files and the cache."""
