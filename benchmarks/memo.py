"""The same photo comes up in many splits, so detections and embeddings are remembered."""

import hashlib
from contextlib import contextmanager
from unittest.mock import patch

from facelda.descriptors.network import Network
from facelda.faces.detector import Detector

_found, _embedded = {}, {}


@contextmanager
def remembering():
    find, embed = Detector.find, Network._embed

    def find_once(detector, pixels, smallest):
        key = type(detector), hashlib.sha1(pixels.tobytes()).digest(), smallest
        if key not in _found:
            _found[key] = find(detector, pixels, smallest)
        return _found[key]

    def embed_once(network, view):
        key = id(network), hashlib.sha1(view.tobytes()).digest()
        if key not in _embedded:
            _embedded[key] = embed(network, view)
        return _embedded[key]

    with patch.object(Detector, "find", find_once), patch.object(Network, "_embed", embed_once):
        yield
