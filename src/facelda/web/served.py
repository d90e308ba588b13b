"""The model that a server answers from. Its file is the only truth: what is unsaved is unseen."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numpy as np

from facelda.errors import ModelFileError
from facelda.recognition import storage
from facelda.recognition.recognizer import Recognizer

Result = TypeVar("Result")


class ServedModel:
    """A model file that others may create, change, replace or delete at any time.

    `features` and `detector` are for a model that does not exist yet. `false_accept_rate` takes
    the place of the model's own in answers, and is never saved. Raises a FaceldaError if the file
    is damaged or its weights are missing.
    """

    def __init__(
        self,
        path: Path,
        *,
        features: str = "texture",
        detector: str = "auto",
        false_accept_rate: float | None = None,
    ) -> None:
        self.path = path
        self._features, self._detector, self._rate = features, detector, false_accept_rate
        self._loading = threading.Lock()
        self._loaded: tuple[storage.Stamp | None, Recognizer] | None = None
        # Missing weights should stop the server at its start, not fail its first request.
        self.current().identify(np.zeros((64, 64), np.uint8), boxes=[(0, 0, 64, 64)])

    def current(self) -> Recognizer:
        """What the file holds now, for reading only. With no file, it knows nobody."""
        with self._loading:
            stamp = storage.stamp(self.path)
            if self._loaded is None or self._loaded[0] != stamp:
                recognizer = self._open(stamp)
                if self._rate is not None:
                    recognizer.false_accept_rate = self._rate
                self._loaded = stamp, recognizer
            return self._loaded[1]

    def change(self, action: Callable[[Recognizer], Result]) -> Result:
        """Apply `action` to the file's model, and return its result once that is saved."""
        while True:
            stamp = storage.stamp(self.path)
            draft = self._open(stamp)
            result = action(draft)
            try:
                draft.save(self.path, overwrite=stamp is not None)
            except ModelFileError:
                # Where someone created or retrained the model meanwhile, start again from theirs.
                if storage.stamp(self.path) == stamp:
                    raise
            else:
                return result

    def _open(self, stamp: storage.Stamp | None) -> Recognizer:
        if stamp is None:
            return Recognizer(features=self._features, detector=self._detector)
        return Recognizer.load(self.path)
