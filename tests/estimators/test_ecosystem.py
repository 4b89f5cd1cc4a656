"""The estimators inside scikit-learn's own tools, on raw tables."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array, csr_matrix
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer, make_column_transformer
from sklearn.ensemble import (
    AdaBoostClassifier,
    BaggingClassifier,
    StackingClassifier,
    VotingClassifier,
)
from sklearn.feature_selection import RFE, SelectFromModel, SequentialFeatureSelector
from sklearn.inspection import permutation_importance
from sklearn.metrics import get_scorer
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    StratifiedKFold,
    TunedThresholdClassifierCV,
    cross_val_score,
    cross_validate,
)
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OrdinalEncoder, StandardScaler
from tables import CRITERIA

from sklearn_id3 import (
    ID3Classifier,
    ID3Regressor,
    OneRClassifier,
    PrunedID3Classifier,
    ZeroRClassifier,
    compare_to_baselines,
    export_text,
)

FOLDS = StratifiedKFold(3, shuffle=True, random_state=0)


@pytest.fixture
def loans():
    """A table with text and gaps, whose label needs both job and income."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "job": rng.choice(np.array(["clerk", "nurse", None]), 300),
            "noise": rng.choice(["p", "q"], 300),
            "income": rng.normal(size=300),
        }
    )
    return X, np.where((X["job"] == "nurse") | (X["income"] > 0.5), "good", "bad")


@pytest.mark.parametrize(
    "wrap",
    [
        lambda tree: CalibratedClassifierCV(tree, cv=3),
        lambda tree: TunedThresholdClassifierCV(tree, cv=3),
        lambda tree: VotingClassifier(
            [("a", tree), ("b", ID3Classifier())], voting="soft"
        ),
        lambda tree: StackingClassifier([("a", tree), ("b", OneRClassifier())], cv=3),
        lambda tree: BaggingClassifier(tree, random_state=0),
        lambda tree: AdaBoostClassifier(tree.set_params(max_depth=1), n_estimators=10),
        lambda tree: make_pipeline(
            ColumnTransformer(
                [("scale", StandardScaler(), ["income"])], remainder="passthrough"
            ).set_output(transform="pandas"),
            tree,
        ),
    ],
)
def test_inside_meta_estimators(loans, wrap):
    X, y = loans
    # Bagging and AdaBoost refuse pandas' marker of a gap among text.
    X = X.fillna({"job": "none"})
    assert (
        wrap(PrunedID3Classifier()).fit(X[:200], y[:200]).score(X[200:], y[200:]) > 0.95
    )


def test_feature_selection_and_importance(loans):
    X, y = loans
    selector = SelectFromModel(ID3Classifier(), threshold=0.01).set_output(
        transform="pandas"
    )
    assert list(selector.fit_transform(X, y)) == ["job", "income"]
    result = permutation_importance(ID3Classifier().fit(X, y), X, y, random_state=0)
    assert (result.importances_mean > 0.1).tolist() == [True, False, True]


@pytest.mark.parametrize("selector", [RFE, SequentialFeatureSelector])
def test_selectors_that_refuse_text_choose_among_codes(loans, selector):
    X, y = loans
    X = X[["noise", "job", "income"]]  # dropping the first shifts the others
    encoder = make_column_transformer(
        (OrdinalEncoder(), ["noise", "job"]),
        remainder="passthrough",
        verbose_feature_names_out=False,
    )
    steps = make_pipeline(encoder, selector(ID3Classifier(), n_features_to_select=2))
    assert list(steps.fit(X, y).get_feature_names_out()) == ["job", "income"]

    X = X.assign(income=X["income"] > 0.5).astype(str)
    tree = ID3Classifier(categorical_features="all")
    steps = make_pipeline(OrdinalEncoder(), selector(tree, n_features_to_select=2))
    assert list(steps.fit(X, y).get_feature_names_out()) == ["job", "income"]


def test_the_number_of_classes(loans):
    assert ZeroRClassifier().fit(*loans).n_classes_ == 2
    assert not hasattr(ID3Regressor().fit([[0]], [0]), "n_classes_")


def test_decision_path_follows_the_sparse_interface(loans):
    model = ID3Classifier().fit(*loans)
    paths = model.decision_path(loans[0])
    assert type(paths) is csr_matrix
    if "sparse_interface" in sklearn.get_config():  # older releases lack the setting
        with sklearn.config_context(sparse_interface="sparray"):
            array = model.decision_path(loans[0])
        assert type(array) is csr_array
        assert_array_equal(array.toarray(), paths.toarray())


def test_metadata_routing_delivers_the_weights(loans):
    X, y = loans
    weights = np.arange(300.0) % 4
    with sklearn.config_context(enable_metadata_routing=True):
        tree = ID3Classifier().set_fit_request(sample_weight=True)
        unweighted = get_scorer("accuracy").set_score_request(sample_weight=False)
        run = cross_validate(
            make_pipeline(tree),
            X,
            y,
            cv=FOLDS,
            scoring=unweighted,
            params={"sample_weight": weights},
            return_estimator=True,
        )
    totals = [pipeline[-1].tree_.weight[0] for pipeline in run["estimator"]]
    assert_array_equal(totals, [weights[train].sum() for train, _ in FOLDS.split(X, y)])


def test_baselines_share_the_folds_of_an_unseeded_splitter(loans):
    table = compare_to_baselines(OneRClassifier(), *loans, cv=KFold(5, shuffle=True))
    assert list(table.index) == ["ZeroR", "OneR", "OneRClassifier"]
    assert list(table.columns) == ["mean", "std", "fit_time"]
    assert_array_equal(table.iloc[1, :2], table.iloc[2, :2])


def test_one_r_is_told_which_columns_are_categorical():
    X, y = np.arange(60)[:, np.newaxis] % 20, np.arange(60) % 2
    model = ID3Classifier(categorical_features="all")
    assert compare_to_baselines(model, X, y, cv=KFold(3))["mean"].tolist() == [
        0.5,
        1,
        1,
    ]


@pytest.mark.parametrize(
    ("name", "scoring"),
    [
        *(
            (name, "neg_log_loss")
            for name in ["vote", "soybean", "mushroom", "credit.g"]
        ),
        *((name, "roc_auc") for name in ["vote", "mushroom", "credit.g"]),
        ("soybean", "accuracy"),
    ],
)
def test_main_job(load, name, scoring):
    X, y = load(name)
    search = GridSearchCV(
        Pipeline([("tree", ID3Classifier(min_samples_leaf=5, smoothing=10))]),
        {"tree__criterion": CRITERIA},
        scoring=scoring,
        cv=FOLDS,
        n_jobs=2,
        error_score="raise",
    ).fit(X, y)
    table = compare_to_baselines(
        search.best_estimator_, X, y, cv=FOLDS, scoring=scoring
    )
    for row, model in [("ZeroR", ZeroRClassifier()), ("OneR", OneRClassifier())]:
        scores = cross_val_score(model, X, y, cv=FOLDS, scoring=scoring)
        assert_allclose(table.loc[row, ["mean", "std"]], [scores.mean(), scores.std()])
    assert table.loc["Pipeline", "mean"] == pytest.approx(search.best_score_)
    assert table["mean"].idxmax() == "Pipeline"
    assert export_text(search) == export_text(search.best_estimator_[-1])


@pytest.mark.parametrize("name", ["abalone", "autompg", "servo"])
def test_regression_beats_the_baselines(load, name):
    model = ID3Regressor(categorical_split="grouped", min_samples_leaf=5, smoothing=20)
    table = compare_to_baselines(
        model, *load(name), cv=KFold(5, shuffle=True, random_state=0)
    )
    assert table["mean"].is_monotonic_increasing
    assert table.loc["ID3Regressor", "mean"] > 0.4


def test_demo_runs(tmp_path):
    command = [sys.executable, "-m", "sklearn_id3.demo"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.stderr == ""
    assert "outlook = overcast: yes (4)" in run.stdout
    assert "ZeroR" in run.stdout
