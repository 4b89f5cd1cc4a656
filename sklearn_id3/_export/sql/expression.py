"""The tree as a SQL expression."""

from collections import defaultdict
from typing import Any, Literal

from ..._estimators.unwrap import unwrap
from ..._tree.tree import Tree
from ..labels import class_position
from ..probability import class_probability
from .case import CaseWriter
from .columns import Column
from .dialects import DIALECTS, Dialect
from .values import constant


def export_sql(
    model: Any,
    dialect: Literal["sqlite", "duckdb", "postgres", "spark"] = "sqlite",
    *,
    probability_of: Any = None,
    output: Literal["prediction", "node"] = "prediction",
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
    output : {"prediction", "node"}, default="prediction"
        With ``"node"``, give the number of the node where a row ends, as `apply` does.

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
    if not isinstance(output, str) or output not in ("prediction", "node"):
        raise ValueError(f"output must be 'prediction' or 'node'; got {output!r}.")
    if output == "node" and probability_of is not None:
        raise ValueError(
            "An expression has one value: pass output='node' or probability_of, not "
            "both. For both, call export_sql twice."
        )
    engine = DIALECTS[dialect]
    unwrapped = unwrap(model)
    unwrapped.refuse_transformers(
        "export_sql", "Fit on the columns as the database holds them."
    )
    tree = unwrapped.tree

    if output == "node":
        outcomes = list(map(str, range(tree.node_count)))
    elif probability_of is None:
        outcomes = _predictions(tree, engine)
    else:
        position = class_position(tree, probability_of, "probability_of")
        outcomes = list(map(engine.double, class_probability(tree, position).tolist()))
    used = tree.router.used_features
    _refuse_name_clashes(tree, engine, set(used))
    beside_cuts = _values_beside_cuts(tree)
    columns = {j: Column(tree.features[j], engine, beside_cuts[j]) for j in used}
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


def _values_beside_cuts(tree: Tree) -> dict[int, list[float]]:
    values: dict[int, list[float]] = defaultdict(list)
    tested = tree.feature[tree.cuts.owners].tolist()
    for j, (_, below, above) in zip(tested, tree.cuts.items.tolist(), strict=True):
        values[j] += [below, above]
    return values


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
