"""Conditions merge to exactly what meets both, and long ones stay readable."""

import tracemalloc
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest

from sklearn_id3 import ID3Classifier, explain, export_html, export_rules, export_text
from sklearn_id3._features.conditions import Between, Condition, NoneOf, OneOf
from sklearn_id3._features.feature import Feature
from sklearn_id3._features.thresholds import Threshold

AGE = Feature("age", "numeric")
TOWN = Feature("town", "categorical", ("a", "b", "c"))
CUTS = [Threshold(t, t - 1, t + 1) for t in (35.0, 40.0, 45.0)]
ENDS = [(None, None), *product([None], CUTS), *product(CUTS, [None])]
ENDS += combinations(CUTS, 2)
SETS = [codes for n in range(4) for codes in combinations(range(3), n)]


def admitted(condition, values):
    def admits(x):
        if x is None:
            return condition.missing
        if isinstance(condition, Between):
            lower, upper = condition.lower, condition.upper
            return (not lower or x > lower.value) and (not upper or x <= upper.value)
        if isinstance(condition, OneOf | NoneOf):
            return (x in condition.values) == isinstance(condition, OneOf)
        return False

    return set(filter(admits, values))


@pytest.mark.parametrize(
    ("feature", "kinds", "values"),
    [
        (AGE, [(Between, *ends) for ends in ENDS], [30, 35, 37, 40, 42, 45, 50, None]),
        (TOWN, [*product([OneOf, NoneOf], SETS)], ["a", "b", "c", "new", None]),
    ],
)
def test_any_two_conditions_merge_to_their_intersection(feature, kinds, values):
    conditions = [
        kind(feature, missing, *rest)
        for kind, *rest in [(Condition,), *kinds]
        for missing in (False, True)
    ]
    meanings = {}
    for first, second in product(conditions, repeat=2):
        merged = first.narrowed(second)
        both = admitted(first, values) & admitted(second, values)
        assert admitted(merged, values) == both
        assert meanings.setdefault(merged.text(), both) == both
    assert len(meanings) == len(set(map(frozenset, meanings.values())))


def test_thresholds_that_do_not_nest():
    young = Between(AGE, True, None, CUTS[0])
    assert young.narrowed(Between(AGE, False, None, CUTS[1])).text() == "age <= 35"
    assert young.narrowed(Between(AGE, True, CUTS[1], None)).text() == "age is missing"
    never = young.narrowed(Between(AGE, False, CUTS[1], None))
    assert never.text() == "age has no possible value"


def test_a_long_run_keeps_its_order_and_both_ends():
    floors = Feature("floor", "categorical", tuple(range(60, 0, -1)), ordered=True)
    assert OneOf(floors, False, tuple(range(55))).text() == (
        "floor in {60, 59, 58, 57, 56, 55, 54, 53, 52, ... 45 more, 6}"
    )


@pytest.fixture(scope="module")
def postcodes():
    codes = np.arange(20_000) % 2000
    X = pd.DataFrame({"postcode": [f"P{code:04}" for code in codes]})
    return ID3Classifier(categorical_split="grouped").fit(X, codes < 500), X


def test_long_lists_are_cut_short_unless_exact(postcodes):
    model, X = postcodes
    names = X["postcode"].tolist()
    short = f"postcode in {{{', '.join(names[:10])}, ... 490 more}}"
    assert export_rules(model)["rule"][0] == explain(model, X)["rule"][0] == short
    assert export_text(model).splitlines()[0] == f"{short}: True (5000)"
    whole = f"postcode in {{{', '.join(names[:500])}}}"
    assert f'title="{whole[9:]}">{short[9:]}<' in export_html(model)
    assert export_rules(model, exact=True)["rule"][0] == whole


def test_explain_holds_each_rule_once_and_as_text():
    X = pd.DataFrame({"n" * 5000: np.arange(20_000) % 2})
    model = ID3Classifier().fit(X, X.iloc[:, 0])
    arrow = pytest.importorskip("pyarrow")
    before = arrow.total_allocated_bytes()
    tracemalloc.start()
    rules = explain(model, X)["rule"]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    # A copy for each row would take 100 MB.
    assert peak + arrow.total_allocated_bytes() - before < 10e6

    two, plain = rules.head(2), pd.Series(rules.head(2).tolist())
    assert two.dtype.name == plain.dtype.name
    assert (two == plain).all()
    assert (two + "; " + plain).tolist() == [f"{rule}; {rule}" for rule in plain]
    assert two.str[-4:].tolist() == ["<= 0", " > 0"]
    assert pd.concat([two, plain]).nunique() == 2
