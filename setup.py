"""Compile every Cython module of the package. The rest is in pyproject.toml."""

import os

from Cython.Build import cythonize
from setuptools import Extension, setup

# One module holds Cython's runtime, so that the others do not each compile it.
RUNTIME = "sklearn_id3._cython_runtime"
CHECKED = "SKLEARN_ID3_CHECK_BOUNDS" in os.environ
# Debug information would double the time to compile.
FLAGS = [] if CHECKED or os.name == "nt" else ["-g0"]

setup(
    ext_modules=cythonize(
        [
            Extension("*", ["sklearn_id3/**/*.pyx"], extra_compile_args=FLAGS),
            Extension(RUNTIME, [], extra_compile_args=FLAGS),
        ],
        shared_utility_qualified_name=RUNTIME,
        compiler_directives={
            "auto_pickle": False,
            "binding": False,
            "boundscheck": CHECKED,
            "cdivision": True,
            "initializedcheck": CHECKED,
            "wraparound": False,
        },
    )
)
