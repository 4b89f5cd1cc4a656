"""Measure `fit_table` at depth 6, against `fit` in memory and against Spark's MLlib.

The full run writes 7 GB of temporary files and needs 12 GB of memory. Linux only.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.report import print_environment
from benchmarks.scaling import parquet, spark

SECTIONS = {
    "parquet": parquet.reach,
    "bins": parquet.accuracy,
    "traffic": parquet.traffic,
    "spark": spark.versus_mllib,
}


def main() -> None:
    """Run the benchmark from the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a hundredth of the rows")
    parser.add_argument(
        "--only", nargs="+", choices=SECTIONS, default=SECTIONS, help="default: all"
    )
    args = parser.parse_args()
    print_environment(["sklearn_id3", "numpy", "pandas", "pyarrow", "pyspark"])
    for name in args.only:
        with TemporaryDirectory() as folder:
            SECTIONS[name](Path(folder), 0.01 if args.quick else 1)


if __name__ == "__main__":
    main()
