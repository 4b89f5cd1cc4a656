"""skops stores every estimator, and loads it trusting nothing but its class."""

import pytest
import skops.io
from export_cases import new_rows
from tables import mixed_table

import sklearn_id3

pytestmark = pytest.mark.filterwarnings("ignore::sklearn_id3.DataWarning")

NAMES = [n for n in sklearn_id3.__all__ if hasattr(getattr(sklearn_id3, n), "predict")]


@pytest.mark.parametrize("name", NAMES)
def test_round_trip(name):
    X, y = mixed_table(0, 100, times=True)
    model = getattr(sklearn_id3, name)().fit(X, y)
    stored = skops.io.dumps(model)
    assert skops.io.get_untrusted_types(data=stored) == [f"sklearn_id3.{name}"]
    loaded = skops.io.loads(stored, trusted=[f"sklearn_id3.{name}"])
    new = new_rows(0, X)
    assert loaded.get_params() == model.get_params()
    assert loaded.apply(new).tolist() == model.apply(new).tolist()
    assert loaded.predict(new).tolist() == model.predict(new).tolist()
