"""``coseg cache``"""

from typing import Annotated

from typer import Option

from coseg.cli.terminal import say


def cache(
    clear: Annotated[bool, Option("--clear", help="Delete the cached features.")] = False,
) -> None:
    """Show or clear the cache of per-photo features.

    COSEG_CACHE moves it, and COSEG_CACHE_GB sets its limit.
    """
    from coseg.store.cache import feature_cache

    features = feature_cache()
    if clear:
        features.shrink(0)
    sizes = [stat.st_size for stat in features.entries().values()]
    say(
        f"{features.folder}: {len(sizes)} entries, "
        f"{sum(sizes) / 1e9:.2f} GB of at most {features.limit / 1e9:g} GB."
    )
