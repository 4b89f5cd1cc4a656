"""The ID3 decision tree, with ZeroR and OneR, as scikit-learn estimators."""

from importlib.util import find_spec as _find_spec

if _find_spec(f"{__name__}._tree.routing") is None:
    raise ImportError(
        f"The compiled core of sklearn_id3 is missing from {__path__[0]}. In a source "
        "checkout, build it there with `pip install -e .`, or run Python from another "
        "folder to use an installed copy."
    )

from . import datasets
from ._estimators.baselines import OneRClassifier, ZeroRClassifier
from ._estimators.classifier import ID3Classifier, PrunedID3Classifier
from ._estimators.regressor import ID3Regressor
from ._export.text import export_text
from ._input.messages import DataWarning

__version__ = "0.1.0"
