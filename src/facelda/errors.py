"""Every error that input can cause. Each message names what is wrong and the cure."""


class FaceldaError(Exception):
    """Base of all errors that input can cause."""


class ParameterError(FaceldaError, ValueError):
    """An argument is impossible, or does not fit the data."""


class ImageError(FaceldaError):
    """An image cannot be read."""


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
