"""Check that new data has the columns that a model was fitted on."""

from collections.abc import Hashable, Sequence

from .._features.feature import Feature
from .tables import Table

_MOST_LISTED = 10


def check_columns(features: Sequence[Feature], table: Table, model_name: str) -> None:
    """Refuse other names, another order or another count.

    The messages open as scikit-learn's do, since programs and its checks match them.
    """
    if features[0].named and table.names is not None:
        fitted = [feature.name for feature in features]
        if table.names != fitted and list(map(repr, table.names)) != list(
            map(repr, fitted)
        ):
            raise ValueError(_describe_mismatch(fitted, table.names))
    elif table.n_columns != len(features):
        raise ValueError(
            f"X has {table.n_columns} features, but {model_name} is expecting "
            f"{len(features)} features as input. Pass the columns it was fitted on."
        )


def _describe_mismatch(fitted: list[Hashable], given: list[Hashable]) -> str:
    message = "The feature names should match those that were passed during fit.\n"
    extra, lacking = set(given) - set(fitted), set(fitted) - set(given)
    if extra:
        message += "Feature names unseen at fit time:\n" + _bullets(extra)
    if lacking:
        message += "Feature names seen at fit time, yet now missing:\n"
        message += _bullets(lacking)
    if not extra and not lacking:
        moved = {name for name, now in zip(fitted, given, strict=True) if name != now}
        message += "Feature names must be in the same order as they were in fit.\n"
        message += "Out of place:\n" + _bullets(moved)
    return message + "Select the training columns in their order: X[training_columns]."


def _bullets(names: set[Hashable]) -> str:
    listed = sorted(map(str, names))
    if len(listed) > _MOST_LISTED:
        listed[_MOST_LISTED:] = [f"and {len(listed) - _MOST_LISTED} more"]
    return "".join(f"- {name}\n" for name in listed)
