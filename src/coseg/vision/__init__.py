"""Building blocks that know no method: plain functions from arrays to arrays."""
