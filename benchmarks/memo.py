"""The same photo comes up in many splits, so detections and embeddings are remembered."""

import hashlib
from contextlib import contextmanager
from unittest.mock import patch

from facelda.descriptors.network import Network
from facelda.faces.haar import Haar
from facelda.faces.yunet import YuNet

_found, _embedded = {}, {}


@contextmanager
def remembering():
    finds, embed = {Haar: Haar.find, YuNet: YuNet.find}, Network._embed

    def find_once(detector, pixels, smallest):
        key = type(detector), hashlib.sha1(pixels.tobytes()).digest(), smallest
        if key not in _found:
            _found[key] = finds[type(detector)](detector, pixels, smallest)
        return _found[key]

    def embed_once(network, view):
        key = id(network), hashlib.sha1(view.tobytes()).digest()
        if key not in _embedded:
            _embedded[key] = embed(network, view)
        return _embedded[key]

    with (
        patch.object(Haar, "find", find_once),
        patch.object(YuNet, "find", find_once),
        patch.object(Network, "_embed", embed_once),
    ):
        yield
