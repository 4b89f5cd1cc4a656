"""Shapley values from their definition, by trying every set of known columns."""

from math import comb

import numpy as np
import pandas as pd

from sklearn_id3 import contributions


def assert_shapley(model, X, of=None):
    tree = model.tree_
    if tree.classes is None:
        values, predicted = tree.prediction, model.predict(X)
    else:
        position = model.classes_.tolist().index(of)
        values = tree.probabilities(np.arange(tree.node_count))[:, position]
        predicted = model.predict_proba(X)[:, position]
    n = X.shape[1]
    worth = _worth_of_coalitions(tree, values, X)
    expected = np.zeros(X.shape)
    for known in range(2**n):
        for j in range(n):
            if not known >> j & 1:
                added = worth[known | 1 << j] - worth[known]
                expected[:, j] += added / (n * comb(n - 1, known.bit_count()))

    shares = contributions(model, X, of=of)
    exactly = {"rtol": 0, "atol": 1e-12}
    np.testing.assert_allclose(shares, expected, **exactly)
    np.testing.assert_allclose(shares.attrs["base"], worth[0], **exactly)
    total = shares.attrs["base"] + shares.sum(axis=1)
    np.testing.assert_allclose(total, predicted, **exactly)


def _worth_of_coalitions(tree, values, X):
    """Return the expected value by coalition, a bit for each known column, and row."""
    coalitions = np.arange(2 ** X.shape[1])[:, np.newaxis]
    worth = {}
    for node in reversed(range(tree.node_count)):
        own = np.full((len(coalitions), len(X)), values[node])
        if tree.is_leaf(node):
            worth[node] = own
            continue
        j = int(tree.feature[node])
        taken = np.array([_branch(tree, node, value) for value in X.iloc[:, j]])
        followed, averaged = own, 0
        for branch, child in enumerate(tree.children(node)):
            below = worth.pop(child)
            followed = np.where(taken == branch, below, followed)
            averaged += below * tree.weight[child] / tree.weight[node]
        worth[node] = np.where(coalitions >> j & 1, followed, averaged)
    return worth[0]


def _branch(tree, node, value):
    feature, default = tree.features[tree.feature[node]], tree.default_branch[node]
    if feature.is_categorical:
        listed = [*feature.categories, None]
        routes = {listed[code]: branch for code, branch in tree.routes[node].tolist()}
        return routes.get(None if pd.isna(value) else value, default)
    if pd.isna(value):
        return default
    if feature.kind != "numeric":
        value = value.value // 1000
    return sum(value > threshold for threshold in tree.cuts[node]["threshold"])
