"""Times an encoder of DistilBERT's size in int8 on ONNX Runtime, with its fused transformer operators."""

import time
from pathlib import Path

import numpy as np
from harness import CORPORA, Bench, Point
from onnx import TensorProto
from onnx_graphs import RUNTIME, Array, Graph
from onnxruntime import InferenceSession, SessionOptions
from tables import print_table
from tokenizers import Tokenizer

TOKENIZER = "distilbert/distilbert-base-uncased"
WORDS, POSITIONS, LAYERS, WIDTH, HEADS, INNER, LABELS = 30522, 512, 6, 768, 12, 3072, 28
TEXTS = 500


def write_graph(path: Path) -> None:
    """The weights are random, which makes no difference to the time."""
    random = np.random.default_rng(1)

    def weights(*shape: int) -> Array:
        return random.standard_normal(shape, np.float32) * np.float32(0.02)

    graph = Graph()

    def fused(operator: str, *inputs: str | Array, **attributes: int) -> str:
        return graph(operator, *inputs, domain="com.microsoft", **attributes)

    def add_and_normalise(x: str, skipped: str) -> str:
        return fused("SkipLayerNormalization", x, skipped, 1 + weights(WIDTH), weights(WIDTH), weights(WIDTH))

    words, places = (
        graph("Gather", weights(rows, WIDTH), graph.input(name, [1, "tokens"], TensorProto.INT64))
        for name, rows in (("ids", WORDS), ("places", POSITIONS))
    )
    x = add_and_normalise(words, places)
    for _ in range(LAYERS):
        attended = fused("Attention", x, weights(WIDTH, 3 * WIDTH), weights(3 * WIDTH), num_heads=HEADS)
        x = add_and_normalise(graph("MatMul", attended, weights(WIDTH, WIDTH)), x)
        inner = fused("BiasGelu", graph("MatMul", x, weights(WIDTH, INNER)), weights(INNER))
        x = add_and_normalise(graph("MatMul", inner, weights(INNER, WIDTH)), x)
    pooled = graph("Relu", graph("MatMul", graph("Gather", x, [0], axis=1), weights(WIDTH, WIDTH)))
    graph.output("scores", graph("Sigmoid", graph("MatMul", pooled, weights(WIDTH, LABELS))), [1, 1, LABELS])
    graph.save(path, ["MatMul", "Attention"])


def transformer(bench: Bench) -> None:
    corpus = CORPORA[0]
    path = bench.cache / "transformer.onnx"
    if not path.exists():
        write_graph(path)
    options = SessionOptions()
    options.intra_op_num_threads = 1
    session = InferenceSession(path, options)
    texts = [row["text"] for row in bench.json_lines("classify", "--input", bench.test_file(corpus))]
    encoded = Tokenizer.from_pretrained(TOKENIZER).encode_batch(texts[:: len(texts) // TEXTS])
    ids = [np.array([text.ids[:POSITIONS]]) for text in encoded]
    inputs = [{"ids": row, "places": np.arange(row.size)[None]} for row in ids]
    session.run(None, inputs[0])
    start = time.process_time()
    for given in inputs:
        session.run(None, given)
    seconds = (time.process_time() - start) / len(inputs)

    macro_f1 = bench.arguments.transformer_f1
    if macro_f1:
        bench.points.append(Point(corpus, "DistilBERT's size, ONNX Runtime int8", seconds, macro_f1))
    pieces = np.mean([row.size for row in ids])
    note = f"{len(ids)} of GoEmotions' test texts, of {pieces:.1f} word pieces on average."
    row = [
        f"{RUNTIME}: {LAYERS} layers of {WIDTH}, int8",
        f"{macro_f1:.3f}" if macro_f1 else "",
        f"{seconds * 1e6:,.0f}",
    ]
    print_table("A transformer of DistilBERT's size", note, ["", "Macro-F1", "µs a text"], [row])
