"""Convert Espressif's published network to ONNX, in float32 and with channels first.

An .espdl file is an ONNX graph with int8 weights, stored as a FlatBuffer after a 16-byte header.
The numbers below are the slots of its schema, `espdl.fbs` in Espressif's esp-dl repository.
"""

from typing import Any, Self

import numpy as np
from flatbuffers import number_types, table
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

HEADER_BYTES, BLOCK = 16, 16
INTEGER, INTEGERS = 2, 7  # types of attribute
KEPT_ATTRIBUTES = {"dilations", "group", "kernel_shape", "pads", "strides"}


class _Table(table.Table):  # type: ignore[misc]
    def _place(self, slot: int) -> int:
        return int(self.Offset(4 + 2 * slot))

    def _items(self, slot: int) -> range:
        if not (place := self._place(slot)):
            return range(0)
        return range(self.Vector(place), self.Vector(place) + 4 * self.VectorLen(place), 4)

    def child(self, slot: int) -> Self:
        return type(self)(self.Bytes, self.Indirect(self.Pos + self._place(slot)))

    def children(self, slot: int) -> list[Self]:
        return [type(self)(self.Bytes, self.Indirect(item)) for item in self._items(slot)]

    def text(self, slot: int) -> str:
        return str(self.String(self.Pos + self._place(slot)), "utf-8")

    def texts(self, slot: int) -> list[str]:
        return [str(self.String(item), "utf-8") for item in self._items(slot)]

    def number(self, slot: int, flags: Any = number_types.Int32Flags) -> int:
        return int(self.GetSlot(4 + 2 * slot, 0, flags))

    def array(self, slot: int, dtype: str, count: int | None = None) -> NDArray[Any]:
        items = self._items(slot)
        return np.frombuffer(self.Bytes, dtype, count or len(items), items.start)


def to_onnx(published: bytes) -> bytes:
    content = published[HEADER_BYTES:]
    graph = _Table(content, int.from_bytes(content[:4], "little")).child(7)
    tensors = {tensor.text(6): _values(tensor) for tensor in graph.children(2)}
    nodes, weights = [], {}
    for node in graph.children(0):
        operator, inputs = node.text(3), node.texts(0)
        attributes = {a.text(0): _attribute(a) for a in node.children(5)}
        attributes = {k: v for k, v in attributes.items() if k in KEPT_ATTRIBUTES}
        if operator in ("Conv", "Gemm"):
            kernel = _kernel(tensors[inputs[1]], is_depthwise=attributes.get("group", 1) != 1)
            weights[inputs[1]] = kernel if operator == "Conv" else kernel.reshape(len(kernel), -1)
            weights[inputs[2]] = tensors[inputs[2]].ravel()
        if operator == "Gemm":
            attributes = {"transB": 1}
        elif operator == "PRelu":
            weights[inputs[1]] = tensors[inputs[1]].reshape(-1, 1, 1)
        elif operator == "Transpose":  # to channels first, which the whole graph now is
            operator = "Identity"
        nodes.append(helper.make_node(operator, inputs, node.texts(1), **attributes))

    [first], [last] = ([value.text(0) for value in graph.children(slot)] for slot in (4, 5))
    converted = helper.make_graph(
        nodes,
        "face",
        [helper.make_tensor_value_info(first, TensorProto.FLOAT, ["n", 3, 112, 112])],
        [helper.make_tensor_value_info(last, TensorProto.FLOAT, ["n", 512])],
        [numpy_helper.from_array(np.ascontiguousarray(v), name) for name, v in weights.items()],
    )
    model = helper.make_model(converted, ir_version=7, opset_imports=[helper.make_opsetid("", 13)])
    return bytes(model.SerializeToString())


def _attribute(attribute: _Table) -> Any:
    if attribute.number(3) == INTEGER:
        return attribute.number(5, number_types.Int64Flags)
    return attribute.array(11, "<i8").tolist() if attribute.number(3) == INTEGERS else None


def _values(tensor: _Table) -> NDArray[np.float32]:
    """Each value is its integer times a power of two."""
    shape = tensor.array(0, "<i8")
    integers = tensor.array(8, {3: "i1", 6: "<i4"}[tensor.number(1)], int(shape.prod()))
    return np.asarray(integers * 2.0 ** tensor.array(13, "<i8")[0], np.float32).reshape(shape)


def _kernel(stored: NDArray[np.float32], is_depthwise: bool) -> NDArray[np.float32]:
    """From (N / 16, H, W, C, 16), the order in the file, to ONNX's (N, C, H, W)."""
    height, width, channels, _ = stored.shape
    blocks = stored.reshape(-1, height, width, 1 if is_depthwise else channels, BLOCK)
    return blocks.transpose(0, 4, 3, 1, 2).reshape(-1, blocks.shape[3], height, width)
