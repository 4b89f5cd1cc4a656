"""How a node's training totals become its estimate and its decision."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

# Class weights this close, relatively, are a tie: sums in another order differ so.
CLASS_TIE = 1e-12


@dataclass(frozen=True)
class Policy:
    """The default estimates a node's own shares or mean, and takes the top class."""

    smoothing: float = 0.0
    """How strongly, in rows, an estimate shrinks toward the ancestors'."""
    costs: tuple[tuple[int, int, float], ...] = ()
    """The true class, the predicted class and the cost. Other errors cost 1."""
    directions: tuple[int, ...] = ()
    """For each feature -1, 0 or 1: how estimates may move as it rises. Or nothing."""
    threshold: tuple[int, float] | None = None
    """Of two classes, the one that is decided where its probability reaches this."""

    @property
    def takes_top_class(self) -> bool:
        return not self.costs and self.threshold is None

    def decide(self, probabilities: NDArray[np.float64]) -> NDArray[np.intp]:
        """Return each row's class: the cheapest, and the first of any tied."""
        if self.threshold is not None:
            label, least = self.threshold
            # The threshold is held against the probabilities that callers see.
            reaches = favour_top_class(probabilities.copy())[:, label] >= least
            return np.where(reaches, label, 1 - label)
        if not self.costs:
            return top_class(probabilities)
        extra = probabilities @ self.surcharges(probabilities.shape[1])
        expected = 1 - probabilities + extra
        tie = CLASS_TIE * np.maximum(expected.min(axis=1, keepdims=True), 1)
        return (expected <= expected.min(axis=1, keepdims=True) + tie).argmax(axis=1)

    def surcharges(self, n_classes: int) -> csr_array:
        """Return, by true and predicted class, each cost less the usual 0 or 1."""
        true, predicted, cost = np.reshape(self.costs, (-1, 3)).T
        pairs = (true.astype(int), predicted.astype(int))
        return csr_array((cost - (true != predicted), pairs), (n_classes, n_classes))

    def cost(
        self, true: NDArray[Any], predicted: NDArray[Any], n_classes: int
    ) -> NDArray[np.float64]:
        """Return what each of these predictions costs."""
        usual = (true != predicted).astype(float)
        if not self.costs or not len(usual):
            return usual
        return usual + self.surcharges(n_classes)[true, predicted]


def ties_with(weights: NDArray[Any], most: NDArray[Any]) -> NDArray[np.bool_]:
    return weights >= most * (1 - CLASS_TIE)


def top_class(rows: NDArray[np.float64]) -> NDArray[np.intp]:
    return ties_with(rows, rows.max(axis=1, keepdims=True)).argmax(axis=1)


def favour_top_class(rows: NDArray[np.float64]) -> NDArray[np.float64]:
    """Level ties in place, so that each row's argmax is its `top_class`."""
    rows[np.arange(len(rows)), top_class(rows)] = rows.max(axis=1)
    return rows
