"""The tree as an ONNX model."""

from collections.abc import Callable, Collection
from itertools import count
from typing import Any

import numpy as np

from ..._estimators.unwrap import unwrap
from ..._tree.tree import Tree
from ..portable import UnwritableError, writing
from .builder import Builder
from .columns import check_text, holds_text
from .graph import find_nodes, find_root, outcomes

# Left alone, onnx writes its own newest version, which older runtimes refuse.
_IR_VERSION = 10
_OPSETS = {"": 16, "ai.onnx.ml": 2}


def export_onnx(model: Any, *, missing_text: str = "") -> Any:
    """Write a model as an ONNX graph that predicts as the model does.

    Needs the extra ``onnx``. ``docs/deploy.md`` says how to feed each kind of column.

    Parameters
    ----------
    model : estimator
        A fitted estimator of this package, or a search or Pipeline that ends in one.
        A Pipeline must not transform its input.
    missing_text : str, default=""
        What stands for a gap in text, since a tensor of strings has no null. Among
        numbers a gap is NaN.

    Returns
    -------
    onnx.ModelProto
        It has an input of shape [rows, 1] for each column that the tree uses, under
        the column's name: string for text, and double for all else. Its outputs are
        ``label`` and ``probabilities``, or in regression ``value``; and ``node``.

    Raises
    ------
    ValueError
        If `missing_text` is a category, or ONNX cannot hold a name, a category or a
        label that the tree uses.

    Examples
    --------
    >>> from onnxruntime import InferenceSession
    >>> from sklearn_id3 import OneRClassifier, datasets, export_onnx
    >>> model = OneRClassifier().fit(*datasets.load_weather(return_X_y=True))
    >>> session = InferenceSession(export_onnx(model).SerializeToString())
    >>> session.run(["label"], {"outlook": [["sunny"], ["overcast"]]})
    [array(['no', 'yes'], dtype=object)]
    """
    unwrapped = unwrap(model)
    unwrapped.refuse_transformers(
        "export_onnx", "Convert the whole Pipeline with skl2onnx.to_onnx."
    )
    tree = unwrapped.tree
    tables = outcomes(tree)
    used = tree.router.used_features
    # A tree that tests nothing still needs a column, to count the rows.
    names = _input_names(tree, used or [0], [*tables, "node"])

    graph = Builder(_namer(set(names.values())))
    if used:
        refuse_unseen = getattr(unwrapped.estimator, "handle_unknown", None) == "error"
        nodes = find_nodes(graph, tree, names, missing_text, refuse_unseen)
    else:
        nodes = find_root(graph, names[0])
    outputs = []
    for name, table in tables.items():
        graph.apply("Gather", graph.constant(table), nodes, output=name)
        outputs.append(graph.declare(name, table.dtype, ["rows", *table.shape[1:]]))
    graph.apply("Identity", nodes, output="node")
    outputs.append(graph.declare("node", np.int64, ["rows"]))
    inputs = [
        graph.declare(
            name, object if holds_text(tree.features[j]) else float, ["rows", 1]
        )
        for j, name in names.items()
    ]

    helper = graph.onnx.helper
    return helper.make_model(
        graph.graph(type(unwrapped.estimator).__name__, inputs, outputs),
        producer_name="sklearn_id3",
        ir_version=_IR_VERSION,
        opset_imports=[helper.make_opsetid(*opset) for opset in _OPSETS.items()],
    )


def _input_names(
    tree: Tree, positions: list[int], outputs: list[str]
) -> dict[int, str]:
    names: dict[int, str] = {}
    owners = dict.fromkeys(outputs, "an output")
    for j in positions:
        feature = tree.features[j]
        with writing(f"column {feature.name!r}", "ONNX", "Rename the column"):
            names[j] = name = check_text(feature.column_name)
            if not name:
                raise UnwritableError("an empty name")
            if name in owners:
                raise UnwritableError(f"a name that {owners[name]} has too")
        owners[name] = f"column {feature.name!r}"
    return names


def _namer(taken: Collection[str]) -> Callable[[str], str]:
    """Return a function that numbers names, so that each is new."""
    numbers = count()
    return lambda stem: next(n for i in numbers if (n := f"{stem}_{i}") not in taken)
