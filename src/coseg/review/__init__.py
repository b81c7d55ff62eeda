"""A local page for checking and correcting masks.

`server` and `app` bring the page's `actions` to a `session`, which records `corrections` on the
`board`. The `refit` thread spreads them to the group, as drafts that `pictures` draws, until
`saving` runs the corrected groups again.
"""
