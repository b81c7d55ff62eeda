"""Find photos, describe each, fit the group, apply the fit to each, write."""
