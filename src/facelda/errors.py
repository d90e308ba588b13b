"""Every error that input can cause. Each message names what is wrong and the cure."""

from collections.abc import Sequence
from dataclasses import dataclass

MOST_LISTED = 10  # skipped files that a message names


@dataclass(frozen=True)
class Skipped:
    """A file that was left out, and why."""

    path: str
    reason: str

    @property
    def notice(self) -> str:
        return f"Skipped {self.path}: {self.reason}."


class FaceldaError(Exception):
    """Base of all errors that input can cause. Where no photo was usable, `skipped` lists each."""

    skipped: Sequence[Skipped] = ()


class ParameterError(FaceldaError, ValueError):
    """An argument is impossible, or does not fit the data."""


class ImageError(FaceldaError):
    """An image cannot be read. `reason` is the fault and its cure, without the image's name."""

    def __init__(self, message: str, reason: str | None = None) -> None:
        super().__init__(message)
        self.reason = reason or message


class NoFaceError(FaceldaError):
    """A face is needed and none was found."""


class SourceError(FaceldaError):
    """A folder or list of photos cannot be used."""


class ModelFileError(FaceldaError):
    """A model file cannot be read or written."""


class VideoError(FaceldaError):
    """A video or camera cannot be read, or a video cannot be written."""


class DownloadError(FaceldaError):
    """A download failed or is not the expected file."""


class MissingDependencyError(FaceldaError):
    """An optional package or a file of weights is not installed."""
