"""The choices of `--features`, and the descriptors that each stands for."""

import os
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from facelda.descriptors import graphs
from facelda.descriptors.descriptor import Descriptor
from facelda.descriptors.handcrafted import PIXELS, TEXTURE
from facelda.descriptors.network import BuiltInNetwork, Network
from facelda.errors import ParameterError
from facelda.io.weights import NETWORK, YUNET, is_present, models_folder

HANDCRAFTED = {"texture": TEXTURE, "pixels": PIXELS}
WHOLE = {name: replace(descriptor, is_whole=True) for name, descriptor in HANDCRAFTED.items()}


@dataclass(frozen=True)
class Features:
    """`name` is "deep", "texture", "pixels", or the path of an ONNX file with this `sha256`."""

    name: str
    sha256: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not (self.sha256 or self.name in (*WHOLE, "deep")):
            raise ParameterError(
                f"features={self.name!r} must be 'auto', 'deep', 'texture', 'pixels' or the path "
                "of a file that ends in .onnx."
            )

    @classmethod
    def named(cls, name: str | os.PathLike[str]) -> "Features":
        name = os.fspath(name) if isinstance(name, os.PathLike) else name
        if name == "auto":
            return cls("deep" if is_present(NETWORK) and is_present(YUNET) else "texture")
        if isinstance(name, str) and name.lower().endswith(".onnx"):
            return cls(str(Path(name).absolute()), graphs.read_graph(Path(name))[1])
        return cls(name)

    @property
    def is_network(self) -> bool:
        return self.name not in HANDCRAFTED

    @property
    def aligned(self) -> Descriptor:
        """For every face."""
        return _network(self, models_folder()) if self.is_network else HANDCRAFTED[self.name]

    @property
    def whole(self) -> Descriptor:
        """For ready-made crops. It replaces a handcrafted descriptor, and assists a network."""
        return WHOLE.get(self.name, WHOLE["texture"])


@cache
def _network(features: Features, folder: Path) -> Network:
    if features.sha256:
        return Network(partial(graphs.own_graph, Path(features.name), features.sha256))
    return BuiltInNetwork(graphs.built_in_graph)
