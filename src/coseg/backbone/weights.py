"""Pretrained weights, at pinned revisions, from a local folder or the Hugging Face hub."""

import contextlib
import os
from dataclasses import dataclass
from pathlib import Path

from coseg.errors import CosegError

CONFIG, TENSORS = "config.json", "model.safetensors"


@dataclass(frozen=True)
class Checkpoint:
    repository: str
    revision: str
    size: int
    """Of the tensors' file, in bytes."""

    def __str__(self) -> str:
        return f"{self.repository}@{self.revision[:8]}"

    def locate(self) -> Path:
        """The folder of its files. Only a first use without ``COSEG_WEIGHTS`` needs the network."""
        if (folder := self._own_folder()) and not self._on_disk():
            raise CosegError(
                f"COSEG_WEIGHTS is set, but {folder} lacks {CONFIG} or {TENSORS}. "
                "Run `coseg download` with this run's --quality and --set, or unset COSEG_WEIGHTS."
            )
        return self.download()

    def download(self) -> Path:
        """Fetch the files unless they are there, into ``COSEG_WEIGHTS`` if that is set."""
        return self._on_disk() or self._fetch()

    def _fetch(self) -> Path:
        from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
        from huggingface_hub.errors import HfHubHTTPError

        try:
            # A download retries for long. That is worth it only if a server answers, however badly.
            with contextlib.suppress(HfHubHTTPError):
                get_hf_file_metadata(hf_hub_url(self.repository, CONFIG, revision=self.revision))
            for name in (CONFIG, TENSORS):
                file = hf_hub_download(
                    self.repository, name, revision=self.revision, local_dir=self._own_folder()
                )
        except Exception as error:  # The hub's client raises those of its HTTP library too.
            raise CosegError(f"Cannot download {self.repository}: {_diagnosis(error)}") from error
        return Path(file).parent

    def _own_folder(self) -> Path | None:
        """A subfolder of ``COSEG_WEIGHTS``, or that folder itself if it holds this very model."""
        if not os.environ.get("COSEG_WEIGHTS"):
            return None
        root = Path(os.environ["COSEG_WEIGHTS"]).expanduser()
        is_here = (root / TENSORS).is_file() and (root / TENSORS).stat().st_size == self.size
        return root if is_here else root / Path(self.repository).name

    def _on_disk(self) -> Path | None:
        from huggingface_hub.constants import HF_HUB_CACHE

        # The cache's documented layout. The hub's own look-up imports all of its HTTP client.
        cached = Path(HF_HUB_CACHE, f"models--{self.repository.replace('/', '--')}", "snapshots")
        folder = self._own_folder() or cached / self.revision
        return folder if (folder / CONFIG).is_file() and (folder / TENSORS).is_file() else None


def _diagnosis(error: BaseException) -> str:
    """The cause of a failed download, and the remedy."""
    from huggingface_hub.errors import LocalEntryNotFoundError, OfflineModeIsEnabled

    if isinstance(error, LocalEntryNotFoundError):  # It has one text for most causes.
        error = error.__cause__ or error
    elsewhere = "or fetch the weights elsewhere with `coseg download` and set COSEG_WEIGHTS."
    if isinstance(error, OfflineModeIsEnabled):
        return f"HF_HUB_OFFLINE is set. Unset it, {elsewhere}"
    cause = (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")
    # The network's errors come wrapped, so one with a number is the disk's.
    if isinstance(error, OSError) and error.errno:
        return f"{cause}. Set COSEG_WEIGHTS to a writable folder, and run `coseg download`."
    return f"{cause}. Check the connection, {elsewhere}"


DINOV2 = {
    "small": Checkpoint(
        "facebook/dinov2-with-registers-small",
        "0d9846e56b43a21fa46d7f3f5070f0506a5795a9",
        88_256_200,
    ),
    "base": Checkpoint(
        "facebook/dinov2-with-registers-base",
        "a1d738ccfa7ae170945f210395d99dde8adb1805",
        346_358_296,
    ),
}
SAM = Checkpoint(
    "facebook/sam2.1-hiera-tiny", "de431c4043854a71d8101e17995dfe596bf101a5", 155_908_064
)
