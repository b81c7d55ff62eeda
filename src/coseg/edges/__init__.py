"""From a mask at working size to the edges of the photo itself."""
