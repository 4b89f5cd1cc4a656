import os
from functools import cache
from pathlib import Path

import pytest

from benchmarks.accuracy.arff_data import load_arff
from sklearn_id3.datasets import load_weather


@pytest.fixture
def weather():
    return load_weather(return_X_y=True)


@pytest.fixture(scope="session")
def data_folder():
    folder = os.environ.get("SKLEARN_ID3_DATA")
    if not folder:
        pytest.skip("SKLEARN_ID3_DATA does not name a folder of ARFF data sets")
    return Path(folder)


@pytest.fixture(scope="session")
def load(data_folder):
    """Return a function from a data set's name to its X and y. Do not change them."""

    @cache
    def load_by_name(name, **options):
        (path,) = data_folder.glob(f"*/{name}.arff")
        return load_arff(path, **options)

    return load_by_name
