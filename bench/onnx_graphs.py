"""Writes Mien's models as ONNX graphs with the same weights, in the forms that ONNX Runtime runs fastest."""

import json
import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when the library loads

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import QuantType, quantize_dynamic
from safetensors import safe_open

Array = NDArray[Any]
Shape = list[int | str]
NEVER = -1e4  # a logit whose probability is zero
RUNTIME = f"ONNX Runtime {onnxruntime.__version__}"


def runtime_library() -> Path:
    return next((Path(onnxruntime.__file__).parent / "capi").glob("libonnxruntime.so*"))


class Model:
    """A Mien model file, with its weights as floats."""

    def __init__(self, path: Path) -> None:
        self.path = path
        file: Any = safe_open(path, "numpy")
        self.spec: dict[str, Any] = json.loads(file.metadata()["mien.model"])
        self.options: dict[str, str] = self.spec["options"]
        self._tensors: dict[str, Array] = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118

    def __getitem__(self, name: str) -> Array:
        scales = self._tensors.get(f"{name}.scale")
        return self._tensors[name] if scales is None else self._tensors[name] * scales[:, None]

    def require(self, architecture: str, **options: str) -> None:
        if self.spec["architecture"] != architecture or not options.items() <= self.options.items():
            raise SystemExit(f"{self.path}: the ONNX graph is written for {architecture} with {options}")

    def table_with_zeros(self) -> Array:
        """The embeddings, and after them a row of zeros."""
        return np.pad(self["embedding"], ((0, 1), (0, 0)))

    def marked_table(self) -> Array:
        """The embeddings, the same with the mark of negation added, and a row of zeros."""
        table = self["embedding"]
        return np.pad(np.concatenate([table, table + table[1]]), ((0, 1), (0, 0)))


class Graph:
    def __init__(self) -> None:
        self._graph = helper.make_graph([], "mien", [], [])

    def input(self, name: str, shape: Shape, kind: int = TensorProto.FLOAT) -> str:
        self._graph.input.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def output(self, name: str, value: str, shape: Shape, kind: int = TensorProto.FLOAT) -> None:
        for node in self._graph.node:
            for names in (node.input, node.output):
                names[:] = [name if old == value else old for old in names]
        self._graph.output.append(helper.make_tensor_value_info(name, kind, shape))

    def node(
        self, operator: str, count: int, *inputs: str | Array | list[int], **attributes: Any
    ) -> list[str]:
        """Adds a node with `count` outputs. An input that is not a name becomes a constant."""
        name = f"{operator}{len(self._graph.node)}"
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        outputs = [f"{name}.{index}" for index in range(count)]
        self._graph.node.append(helper.make_node(operator, names, outputs, name, **attributes))
        return outputs

    def __call__(self, operator: str, *inputs: str | Array | list[int], **attributes: Any) -> str:
        return self.node(operator, 1, *inputs, **attributes)[0]

    def linear(self, x: str, model: Model, layer: str) -> str:
        return self("Add", self("MatMul", x, model[f"{layer}.weight"].T), model[f"{layer}.bias"][0])

    def lstm(self, steps: str, model: Model, layers: Sequence[str]) -> list[str]:
        """Each step's output and the last ones, with a direction for each of `layers`."""
        width = model[f"{layers[0]}.hidden"].shape[1]
        order = np.arange(4 * width).reshape(4, width)[[0, 3, 1, 2]].ravel()  # ONNX's: input, output, forget
        inputs, hidden = (
            np.stack([model[f"{at}.{part}"][order] for at in layers]) for part in ("input", "hidden")
        )
        bias = np.stack([np.pad(model[f"{at}.bias"][0, order], (0, 4 * width)) for at in layers])
        direction = "forward" if len(layers) == 1 else "bidirectional"
        return self.node("LSTM", 2, steps, inputs, hidden, bias, hidden_size=width, direction=direction)

    def save(self, path: Path, int8: Sequence[str] = ()) -> Path:
        """`int8` names the operators to quantise, with ONNX Runtime's own tool."""
        operators = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        onnx.save(helper.make_model(self._graph, opset_imports=operators, ir_version=8), path)
        if int8:
            logging.disable(logging.WARNING)  # it advises shape inference, which it then does itself
            quantize_dynamic(
                path,
                path,
                list(int8),
                weight_type=QuantType.QInt8,
                extra_options={"DefaultTensorType": TensorProto.FLOAT},
            )
        return path

    def _constant(self, value: Array | list[int]) -> str:
        name = f"constant{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(np.ascontiguousarray(value), name))
        return name


def classifier_graph(model: Model, convolution: str, pairs: bool) -> Graph:
    """src/models/pair_cnn.cpp. "Conv" is what an exporter writes. "MatMul" takes the ids under the filter at
    each token ready-made, which spares it every transposition. English needs no `pairs`."""
    model.require("pair_cnn")
    width, filters = (int(model.options[name]) for name in ("width", "filters"))
    taps = model["convolution.weight"].reshape(width, filters, -1)
    bias = model["convolution.bias"][0]
    graph = Graph()
    if convolution == "Conv":
        words = graph("Gather", model.marked_table(), graph.input("ids", [1, "tokens"], TensorProto.INT64))
        channels = graph("Transpose", words, perm=[0, 2, 1])
        convolved = graph(
            "Conv", channels, taps.transpose(1, 2, 0), bias, pads=[width // 2, (width - 1) // 2]
        )
        steps = graph("Reshape", graph("Transpose", convolved, perm=[0, 2, 1]), [-1, filters])
    else:
        ids = graph.input("ids", ["tokens", width], TensorProto.INT64)
        windows = graph("Reshape", graph("Gather", model.marked_table(), ids), [0, -1])
        steps = graph("Add", graph("MatMul", windows, taps.transpose(0, 2, 1).reshape(-1, filters)), bias)
    if pairs:
        table = np.pad(model["pairs"], ((0, 1), (0, 0)))  # row -1 is zeros
        steps = graph(
            "Add", steps, graph("Gather", table, graph.input("pairs", ["tokens"], TensorProto.INT64))
        )
    steps = graph("Relu", steps)
    root_sum = graph("Mul", graph("ReduceSum", steps, [0]), graph.input("share", [1]))
    pooled = graph("Concat", graph("ReduceMax", steps, axes=[0]), root_sum, axis=1)
    features = graph("Concat", pooled, graph("Relu", graph.linear(pooled, model, "hidden")), axis=1)
    scores = graph(
        "Sigmoid" if model.spec["multi_label"] else "Softmax", graph.linear(features, model, "output")
    )
    graph.output("scores", scores, [1, len(model.spec["labels"])])
    return graph


def write_classifiers(model: Model, folder: Path, language: str) -> list[Path]:
    """bench_speed tells the forms apart by the first word of the file's name, and by "pairs" in it."""
    pairs = language == "zh" and model.options["pairs"] != "0"
    end = " with pairs.onnx" if pairs else ".onnx"
    return [
        classifier_graph(model, "Conv", pairs).save(folder / f"Conv, float{end}"),
        classifier_graph(model, "MatMul", pairs).save(folder / f"MatMul, float{end}"),
        classifier_graph(model, "MatMul", pairs).save(folder / f"MatMul, int8{end}", ["MatMul"]),
    ]
