"""The ``categorical_features`` parameter."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from .messages import sample, warn
from .tables import Table


def declared_categorical(choice: Any, table: Table) -> list[bool]:
    """Return, for each column, whether the parameter makes it categorical."""
    n_columns = table.n_columns
    if isinstance(choice, str) and choice in ("from_dtype", "all"):
        return [choice == "all"] * n_columns
    if isinstance(choice, str | dict) or not isinstance(choice, Collection):
        raise ValueError(
            "categorical_features must be 'from_dtype', 'all', or a list of column "
            f"names, of positions or of booleans; got {choice!r}."
        )

    items = [v.item() if isinstance(v, np.generic) else v for v in choice]
    if items and all(type(item) is bool for item in items):
        if len(items) != n_columns:
            raise ValueError(
                f"categorical_features is a mask of length {len(items)}, but X has "
                f"{n_columns} columns. Give one boolean for each."
            )
        if isinstance(choice, pd.Series) and set(choice.index) == set(
            table.names or ()
        ):
            return choice.reindex(table.names).tolist()
        return items

    if all(type(item) is int for item in items):
        if outside := [j for j in items if not -n_columns <= j < n_columns]:
            raise ValueError(
                f"categorical_features has positions outside X: {sample(outside)}. "
                f"Integers count columns, from 0 to {n_columns - 1}."
            )
        positions = {j % n_columns for j in items}
        if table.names and (
            twofold := [j for j in items if j in table.names and table.names[j] != j]
        ):
            warn(
                f"categorical_features has {sample(twofold)}, taken as positions "
                "though other columns have those names. Give a mask to be sure."
            )
    else:
        names = table.names or []
        if unknown := [item for item in items if item not in names]:
            known = f"Its columns are {sample(names, 10)}."
            raise ValueError(
                f"categorical_features names columns that X lacks: {sample(unknown)}. "
                + (known if names else "X has no column names, so give positions.")
            )
        positions = {names.index(item) for item in items}
    return [j in positions for j in range(n_columns)]
