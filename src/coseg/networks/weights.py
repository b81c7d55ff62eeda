"""Pretrained weights, at pinned revisions, from a local folder or the Hugging Face hub."""

import contextlib
import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import huggingface_hub as hub  # Its parts load on first use.
from huggingface_hub import constants
from safetensors import safe_open

from coseg.core.arrays import Floats
from coseg.core.errors import CosegError

CONFIG, TENSORS = "config.json", "model.safetensors"

Weights = Callable[[str], Floats]
"""Reads a tensor by its name."""


@dataclass(frozen=True)
class Checkpoint:
    """A model on the hub, with the digest and the size in bytes of its tensors' file."""

    repository: str
    revision: str
    sha256: str
    size: int

    def __str__(self) -> str:
        return f"{self.repository}@{self.revision[:8]}"

    @property
    def home(self) -> Path:
        """Where its files are looked for."""
        return self._own_folder() or Path(constants.HF_HUB_CACHE)

    def open(self) -> Weights:
        return safe_open(self.locate() / TENSORS, "numpy").get_tensor

    def locate(self) -> Path:
        """The folder of its files. Only a first use without ``COSEG_WEIGHTS`` needs the network."""
        if (folder := self._own_folder()) and not self._on_disk():
            raise CosegError(
                f"COSEG_WEIGHTS is set, but {folder} lacks {CONFIG} or {TENSORS}. "
                "Run `coseg download` with this run's --quality and --set, or unset COSEG_WEIGHTS."
            )
        return self.download()

    def download(self) -> Path:
        """Fetch the files unless they are there, into ``COSEG_WEIGHTS`` if that is set.

        Their content is checked, as damaged weights would give wrong masks and no error.
        """
        folder = self._on_disk() or self._fetch()
        file = (folder / TENSORS).resolve()  # In the hub's cache, the link alone would come back.
        with file.open("rb") as content:
            if hashlib.file_digest(content, "sha256").hexdigest() != self.sha256:
                raise CosegError(f"{file} is damaged. Delete it, then run `coseg download`.")
        return folder

    def _fetch(self) -> Path:
        from huggingface_hub.errors import HfHubHTTPError

        try:
            # A download retries for long. That is worth it only if a server answers, however badly.
            with contextlib.suppress(HfHubHTTPError):
                url = hub.hf_hub_url(self.repository, CONFIG, revision=self.revision)
                hub.get_hf_file_metadata(url)
            for name in (CONFIG, TENSORS):
                file = hub.hf_hub_download(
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
        if (folder := self._own_folder()) is None:
            file = hub.try_to_load_from_cache(self.repository, TENSORS, revision=self.revision)
            folder = Path(file).parent if isinstance(file, str) else None
        is_whole = folder and (folder / CONFIG).is_file() and (folder / TENSORS).is_file()
        return folder if is_whole else None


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
        "78e7f952c5af83cf6da38f08ff52b062bbe00c1adf39c4c7e0361969f27abae7",
        88_256_200,
    ),
    "base": Checkpoint(
        "facebook/dinov2-with-registers-base",
        "a1d738ccfa7ae170945f210395d99dde8adb1805",
        "7a6f7b3b9fa4b8732e707476a03cd6cdce210048582f21aafb7991c17d98e362",
        346_358_296,
    ),
}
SAM = Checkpoint(
    "facebook/sam2.1-hiera-tiny",
    "de431c4043854a71d8101e17995dfe596bf101a5",
    "48c14467e5cf9e51870511feb72c89688e82dd74523142c0538b663e193ac2a7",
    155_908_064,
)
