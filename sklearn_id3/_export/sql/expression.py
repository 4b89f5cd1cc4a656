"""The tree as a SQL expression."""

from typing import Any, Literal

import numpy as np

from ..._estimators.unwrap import unwrap
from ..._features.values import canonical
from ..._input.messages import sample
from ..._tree.tree import Tree
from .case import CaseWriter
from .columns import Column
from .dialects import DIALECTS, Dialect
from .values import constant

# Nodes whose probabilities are held at once: a full table may have many classes.
_NODES_AT_ONCE = 1024


def export_sql(
    model: Any,
    dialect: Literal["sqlite", "duckdb", "postgres", "spark"] = "sqlite",
    *,
    probability_of: Any = None,
) -> str:
    """Write a model as a SQL expression that predicts as the model does.

    The expression names the training columns (``x0``, ``x1``, ... if they had no
    names) and is never NULL. ``docs/sql.md`` says how each engine should store them.

    Parameters
    ----------
    model : estimator
        A fitted estimator of this package, or a search or Pipeline that ends in one.
        A Pipeline must not transform its input.
    dialect : {"sqlite", "duckdb", "postgres", "spark"}, default="sqlite"
        The engine that will run the expression.
    probability_of : class label, default=None
        Give this class's probability, as `predict_proba` does, not the prediction.

    Returns
    -------
    str
        A scalar expression, to be placed in a ``SELECT`` or wherever else one fits.

    Raises
    ------
    ValueError
        If the engine cannot hold a name, a category or a label that the tree uses.

    Examples
    --------
    >>> from sklearn_id3 import OneRClassifier, datasets, export_sql
    >>> model = OneRClassifier().fit(*datasets.load_weather(return_X_y=True))
    >>> print(export_sql(model, "sqlite"))
    CASE
      WHEN `outlook` = 'overcast' THEN 'yes'
      WHEN `outlook` = 'rainy' THEN 'yes'
      WHEN `outlook` = 'sunny' THEN 'no'
      ELSE 'yes'
    END
    """
    if not isinstance(dialect, str) or dialect not in DIALECTS:
        known = ", ".join(map(repr, DIALECTS))
        raise ValueError(f"dialect must be one of {known}; got {dialect!r}.")
    engine = DIALECTS[dialect]
    unwrapped = unwrap(model)
    unwrapped.refuse_transformers(
        "export_sql", "Fit on the columns as the database holds them."
    )
    tree = unwrapped.tree

    if probability_of is None:
        outcomes = _predictions(tree, engine)
    else:
        outcomes = _probabilities(tree, engine, _class_position(tree, probability_of))
    used = np.unique(tree.feature[tree.feature >= 0]).tolist()
    _refuse_name_clashes(tree, engine, set(used))
    columns = {j: Column(tree.features[j], engine) for j in used}
    sql = CaseWriter(tree, columns, outcomes, engine.boolean(True)).write()
    # After a minus sign, a bare negative number would start a comment.
    return f"({sql})" if sql.startswith("-") else sql


def _predictions(tree: Tree, dialect: Dialect) -> list[str]:
    predictions = tree.prediction.tolist()
    if tree.classes is None:
        return [dialect.double(mean) for mean in predictions]
    labels = tree.classes.tolist()
    with dialect.writing("the class labels", "Convert y to plain text or integers"):
        constants = {k: constant(dialect, labels[k]) for k in set(predictions)}
    return [constants[k] for k in predictions]


def _probabilities(tree: Tree, dialect: Dialect, position: int) -> list[str]:
    nodes = np.arange(tree.node_count)
    return [
        dialect.double(probability)
        for some in np.split(nodes, nodes[_NODES_AT_ONCE::_NODES_AT_ONCE])
        for probability in tree.probabilities(some)[:, position].tolist()
    ]


def _class_position(tree: Tree, label: Any) -> int:
    if tree.classes is None:
        raise ValueError("probability_of needs a classifier; got a regressor.")
    labels = [canonical(known) for known in tree.classes.tolist()]
    wanted = canonical(label)
    for position, known in enumerate(labels):
        # The types are compared because True equals 1.
        if type(known) is type(wanted) and known == wanted:
            return position
    raise ValueError(
        f"probability_of must be one of the classes, {sample(labels)}; got {label!r}."
    )


def _refuse_name_clashes(tree: Tree, dialect: Dialect, used: set[int]) -> None:
    """Refuse a tested column that the engine could confuse with any other."""
    names = [feature.column_name for feature in tree.features]
    first_with_key: dict[str, int] = {}
    for j, name in enumerate(names):
        first = first_with_key.setdefault(dialect.name_key(name), j)
        if first != j and (first in used or j in used):
            raise ValueError(
                f"{dialect.title} cannot tell the columns {names[first]!r} and "
                f"{name!r} apart: their names {dialect.name_clash}. Rename one, and "
                "fit again."
            )
