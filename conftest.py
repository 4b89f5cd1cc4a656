import os

# Unless this is set before SciPy loads, scikit-learn skips its array API check.
os.environ.setdefault("SCIPY_ARRAY_API", "1")
