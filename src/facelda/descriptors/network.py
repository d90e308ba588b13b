"""Descriptors from a face network with ArcFace's input: the built-in one, or the user's own."""

import hashlib
import math
import threading
from collections.abc import Callable, Sequence
from functools import cached_property

import cv2
import numpy as np

from facelda.descriptors.descriptor import Tuning
from facelda.descriptors.graphs import Graph
from facelda.faces.face import Face
from facelda.faces.geometry import Pixels, brightened, sample
from facelda.faces.landmarks import ARCFACE_REGION
from facelda.subspace.arrays import Floats
from facelda.subspace.neighbours import unit_rows
from facelda.subspace.similarity import log_cosine

SIDE = 112


class Network:
    """Any network. Nothing is known of it, so every face is taken to be a poor one.

    It is safe to share between threads: each runs its own copy.
    """

    tuning = Tuning(
        ridge=10,
        lda_weight=0.55,
        cell_sizes=None,
        burst_cosine=0.96,
        decade=0.28,
        usual_spread=0.13,
    )
    LEVEL, BLOB_SLOPE = 0.7, 2.0  # a sixth above what the built-in network needs in poor conditions

    def __init__(self, read_graph: Callable[[], Graph]) -> None:
        """The graph is read on first use, so a model can be listed or renamed without it."""
        self._read_graph = read_graph
        self._local = threading.local()

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_local"}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state, _local=threading.local())

    @cached_property
    def shape(self) -> tuple[int, int]:
        length = len(self._embed(np.zeros((SIDE, SIDE), np.uint8)))
        return length // math.gcd(length, 16), math.gcd(length, 16)

    def view(self, face: Face) -> Pixels:
        # Networks are trained on black borders; repeating the edge costs 5 points on CFP.
        region = face.transform @ ARCFACE_REGION
        return brightened(sample(face.chip, region, SIDE, black_border=True))

    def describe(self, faces: Sequence[Face]) -> Floats:
        return np.stack([self._embed(self.view(face)) for face in faces])

    def describe_varied(self, faces: Sequence[Face]) -> Floats:
        """The mirror image gains a point on CMU, and on CFP's profiles."""
        return np.stack([self._embed(cv2.flip(self.view(face), 1)) for face in faces])

    def unseen(self, face: Face) -> None:
        """A network copes with a face that the picture cuts off."""

    def impostor_levels(self, faces: Sequence[Face], vectors: Floats) -> Floats:
        return self.probe_levels(vectors[:, 0])

    def probe_levels(self, rows: Floats) -> Floats:
        """Unrecognisable faces all drift towards the network's answer for shapeless blobs."""
        drift = np.maximum(log_cosine(unit_rows(rows) @ self._blob), 0)
        levels: Floats = self.LEVEL + self.BLOB_SLOPE * drift
        return levels

    @cached_property
    def _blob(self) -> Floats:
        rows = []
        for side in (3, 4, 5, 6, 7, 8, 10, 12):
            noise = np.frombuffer(hashlib.shake_128(bytes([side])).digest(side * side), np.uint8)
            blob = cv2.resize(noise.reshape(side, -1), (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)
            rows.append(self._embed(blob))
        direction: Floats = unit_rows(unit_rows(np.stack(rows)).mean(axis=0, keepdims=True))[0]
        return direction

    def _embed(self, view: Pixels) -> Floats:
        if not hasattr(self._local, "net"):
            self._local.graph = self._read_graph()
            self._local.net = self._local.graph.load()
        rgb = view if view.ndim == 3 else cv2.cvtColor(view, cv2.COLOR_GRAY2RGB)
        row: Floats = self._local.graph.run(self._local.net, rgb)
        return row


class BuiltInNetwork(Network):
    """Espressif's MobileFaceNet. Its embeddings are shorter for poorer faces."""

    LEVEL, GOOD_LENGTH, SLOPE = 0.32, 8.8, 0.8  # 22 points named on LFW from one photo

    @cached_property
    def shape(self) -> tuple[int, int]:
        return 32, 16

    def probe_levels(self, rows: Floats) -> Floats:
        shortfall = np.maximum(self.GOOD_LENGTH / np.linalg.norm(rows, axis=1) - 1, 0)
        levels: Floats = self.LEVEL + self.SLOPE * shortfall
        return levels
