"""Run ONNX models in onnxruntime, fed as docs/deploy.md says."""

import numpy as np
import onnx
import pandas as pd
import pytest

from sklearn_id3 import export_onnx

# It has no wheels yet for the newest Python.
runtime = pytest.importorskip("onnxruntime")


def session_of(proto):
    onnx.checker.check_model(proto, full_check=True)
    options = runtime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    return runtime.InferenceSession(proto.SerializeToString(), options)


def tensor(column, is_text, missing_text=""):
    if is_text:
        values = [missing_text if pd.isna(value) else str(value) for value in column]
        return np.array(values, object).reshape(-1, 1)
    return np.array([_double(value) for value in column], float).reshape(-1, 1)


def run_onnx(proto, X, missing_text=""):
    """Return the outputs by name."""
    session = session_of(proto)
    columns = {str(name): X[name] for name in X}
    feed = {
        put.name: tensor(columns[put.name], put.type == "tensor(string)", missing_text)
        for put in session.get_inputs()
    }
    names = [put.name for put in session.get_outputs()]
    return dict(zip(names, session.run(None, feed), strict=True))


def assert_onnx_agrees(model, X, missing_text="", tree=None):
    """Compare exactly. `tree` is the estimator inside a model that has no `apply`."""
    outputs = run_onnx(export_onnx(model, missing_text=missing_text), X, missing_text)
    expected = {"value": model.predict(X)}
    if hasattr(model, "classes_"):
        expected = {"label": model.predict(X), "probabilities": model.predict_proba(X)}
    expected["node"] = (model if tree is None else tree).apply(X)
    assert list(outputs) == list(expected)
    for name, values in expected.items():
        assert outputs[name].tolist() == values.tolist(), name


def _double(value):
    if pd.isna(value):
        return np.nan
    if hasattr(value, "year"):
        value = pd.Timestamp(value).asm8
    elif isinstance(value, pd.Timedelta):
        value = value.asm8
    else:
        return float(value)
    return float(value.astype(value.dtype.kind + "8[us]").astype(np.int64))
