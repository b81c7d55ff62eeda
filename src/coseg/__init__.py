"""Masks of the object that a group of photos shares."""
