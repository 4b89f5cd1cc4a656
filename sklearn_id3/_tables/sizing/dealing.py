"""Hold out a share of the rows by their content, so that their order is moot.

A hash of its features sends a row to one side. That would not do where rows repeat, as
in a table of a few categories: whole kinds of row would go unseen. So a pass first
finds the repeats. Rows with repeated features go by a hash that includes the target,
and if they repeat even so, each gives the held-out side the same part of its weight:
the part of its copies that a random draw would have taken.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binom

from ..reading.codebook import Coded

Hashes = NDArray[np.uint64]

_N_BUCKETS = 2**18
_CROWDED = 6  # standard deviations above what distinct rows put in a bucket
_GRAIN = 2**20  # parts are multiples of one in this many, so they add up exactly
_ODD = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Buckets:
    """Rows by hash: in a row for that of the features, and one with the target too."""

    copies: NDArray[np.int64]
    least: Hashes
    greatest: Hashes
    squared_weight: float
    """The total, which the choice needs and the survey could not know."""

    def repeated(self) -> NDArray[np.bool_]:
        usual = np.median(self.copies, axis=1, keepdims=True) + 1
        is_crowded = self.copies > usual + _CROWDED * np.sqrt(usual)
        return np.asarray(
            is_crowded | ((self.least == self.greatest) & (self.copies > 1))
        )


@dataclass(frozen=True)
class RepeatsJob:
    seed: int
    sizes_are_copies: bool

    def run(self, batches: Iterable[Coded]) -> Buckets:
        copies = np.zeros((2, _N_BUCKETS), np.int64)
        greatest = np.zeros((2, _N_BUCKETS), np.uint64)
        least, squared_weight = ~greatest, 0.0
        for batch in batches:
            for k, hashes in enumerate(self.hashes(batch)):
                buckets = _bucket_of(hashes)
                np.add.at(copies[k], buckets, self.copies(batch))
                np.minimum.at(least[k], buckets, hashes)
                np.maximum.at(greatest[k], buckets, hashes)
            if batch.squared_weights is not None:
                squared_weight += batch.squared_weights.sum()
        return Buckets(copies, least, greatest, squared_weight)

    def merge(self, one: Buckets, other: Buckets) -> Buckets:
        return Buckets(
            one.copies + other.copies,
            np.minimum(one.least, other.least),
            np.maximum(one.greatest, other.greatest),
            one.squared_weight + other.squared_weight,
        )

    def hashes(self, batch: Coded) -> tuple[Hashes, Hashes]:
        hashes = np.full(len(batch), self.seed, np.uint64)
        for codes in batch.columns:
            _stir(hashes, codes.astype(np.uint64))
        targets = (batch.targets + 0.0).view(np.uint64)
        with_target = _stir(_stir(hashes.copy(), targets >> np.uint64(32)), targets)
        return _stir(_stir(hashes, 0), 0), _stir(_stir(with_target, 0), 0)

    def copies(self, batch: Coded) -> NDArray[np.int64]:
        if self.sizes_are_copies and batch.sizes is not None:
            return batch.sizes.astype(np.int64)
        return np.ones(len(batch), np.int64)


@dataclass(frozen=True)
class Dealer:
    job: RepeatsJob
    share: float
    has_repeated_features: NDArray[np.bool_]
    parts: NDArray[np.float32]
    """By bucket, what is held out of each repeated row; NaN for other rows."""

    @classmethod
    def of(cls, job: RepeatsJob, buckets: Buckets, share: float) -> "Dealer":
        has_repeated_features, is_repeated = buckets.repeated()
        parts = np.full(_N_BUCKETS, np.nan, np.float32)
        copies, hashes = buckets.copies[1, is_repeated], buckets.least[1, is_repeated]
        parts[is_repeated] = _draw_parts(_stir(hashes, 0), copies, share)
        return cls(job, share, has_repeated_features, parts)

    @property
    def divides_rows(self) -> bool:
        return self.job.sizes_are_copies or not np.isnan(self.parts).all()

    def deal(self, batch: Coded) -> Coded:
        of_features, with_target = self.job.hashes(batch)
        copies = self.job.copies(batch)
        repeats = self.has_repeated_features[_bucket_of(of_features)] | (copies > 1)
        parts = np.where(
            repeats, self.parts[_bucket_of(with_target)], np.float32("nan")
        )
        own = np.isnan(parts)
        hashes = np.where(repeats, with_target, of_features)
        parts[own] = _draw_parts(hashes[own], copies[own], self.share)
        return replace(batch, held_out=parts)


@dataclass(frozen=True)
class Side:
    """Takes the training rows of a dealt batch, or the held-out ones."""

    is_held_out: bool
    divides_rows: bool

    def __call__(self, batch: Coded) -> Any:
        assert batch.held_out is not None
        parts = (batch.held_out if self.is_held_out else 1 - batch.held_out).astype(
            float
        )
        rows = batch.take(kept := np.flatnonzero(parts))
        if not self.divides_rows:
            return rows
        parts, squared = parts[kept], rows.squared_weights
        return replace(
            rows,
            weights=parts if rows.weights is None else parts * rows.weights,
            sizes=parts if rows.sizes is None else parts * rows.sizes,
            squared_weights=None if squared is None else parts * squared,
        )


def _draw_parts(hashes: Hashes, copies: NDArray[np.int64], share: float) -> Any:
    chance = ((hashes >> np.uint64(12)) + 0.5) / 2**52
    parts, many = (chance > 1 - share).astype(float), copies > 1
    parts[many] = binom.ppf(chance[many], copies[many], share) / copies[many]
    return np.floor(parts * _GRAIN) / _GRAIN


def _bucket_of(hashes: Hashes) -> NDArray[np.intp]:
    return (hashes & np.uint64(_N_BUCKETS - 1)).astype(np.intp)


def _stir(hashes: Hashes, words: Any) -> Hashes:
    hashes ^= words
    hashes *= _ODD
    hashes ^= hashes >> np.uint64(32)
    return hashes
