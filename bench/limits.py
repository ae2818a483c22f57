"""How far the two hot paths are from what one core can multiply and read."""

from collections.abc import Sequence
from dataclasses import dataclass

from harness import Bench, Corpus, Json, duration
from onnx_graphs import Model
from tables import print_table


@dataclass(frozen=True)
class Work:
    """What one call cannot avoid, with the seconds that it takes."""

    name: str
    seconds: float
    int8_products: float
    float_products: float
    bytes_read: float


def weights_in(model: Model, *layers: str) -> int:
    return sum(model[f"{layer}.weight"].size for layer in layers)


def classifying_work(model: Model, corpus: Corpus, tokens: float, seconds: float) -> Work:
    rows_a_token = int(model.options["width"]) + (corpus.language == "zh")  # and one for the pair
    in_rows = tokens * rows_a_token * int(model.options["filters"])
    in_layers = weights_in(model, "hidden", "output")
    return Work(corpus.title.split(":")[0], seconds, in_layers, in_rows, in_layers + in_rows)


def replying_work(model: Model, result: Json, seconds: float) -> Work:
    """Ranking goes through each step a second time, and through the head once for all steps."""
    steps, rows, tokens, words = (
        result[name] / result["texts"] for name in ("steps", "rows", "tokens", "words")
    )
    encoder = 2 * (model["encoder.input"].size + model["encoder.hidden"].size)
    step = weights_in(model, "decoder", "dictionary.state", "regulator.read", "regulator.write")
    head = weights_in(model, "attention", "head.layer", "head.projection", "copy.query")
    head += words * model["embedding"].shape[1]
    products = tokens * encoder + 2 * rows * (step + head)
    return Work("Five candidates", seconds, products, 0, encoder + steps * (2 * step + head) + head)


def print_limits(bench: Bench, title: str, model: Model, works: Sequence[Work]) -> None:
    size = model.path.stat().st_size
    rates = bench.call("limits", "--working-bytes", size)
    rows = []
    for work in works:
        arithmetic = work.int8_products / rates["int8"] + work.float_products / rates["float"]
        reading = work.bytes_read / rates["bytes"]
        shares = [f"{duration(least)}, {least / work.seconds:.0%}" for least in (arithmetic, reading)]
        amounts = [f"{amount:,.0f}" for amount in (work.int8_products + work.float_products, work.bytes_read)]
        rows.append([work.name, *amounts, duration(work.seconds), *shares])
    note = (
        f"In a nanosecond, one core does {rates['int8'] / 1e9:.0f} int8 or {rates['float'] / 1e9:.0f} float "
        f"multiply-adds, and reads {rates['bytes'] / 1e9:.0f} bytes "
        f"of a block of the model's size, {size / 1e6:.0f} MB."
    )
    header = ["", "Multiply-adds", "Bytes read", "Takes", "Arithmetic alone", "Reading alone"]
    print_table(f"{title}, beside the machine's limits", note, header, rows)
