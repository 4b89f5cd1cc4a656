"""Compare accuracy, Brier score and tree size over a folder of ARFF files.

Every learner gets the same 3 times 10 stratified folds. J48 needs a JDK and Weka
(set WEKA_JAR if it is not Debian's); C5.0 needs Rscript with the C50 package.
"""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean
from time import perf_counter
from typing import Any

import pandas as pd

from benchmarks.accuracy.folds import load_task, score
from benchmarks.accuracy.learners import LEARNERS
from benchmarks.report import print_environment, print_not_found, print_table

# The title of each measure, how it is averaged over data sets, and its format.
MEASURES = {
    "accuracy": ("Accuracy", "mean", "{:.2%}"),
    "brier": ("Brier score", "mean", "{:.4f}"),
    "leaves": ("Leaves", geometric_mean, "{:.1f}"),
}


def evaluate(paths: list[Path], learners: list[str]) -> Iterator[dict[str, Any]]:
    """Yield the scores of each learner on each data set."""
    for path in paths:
        print(f"Running {path.stem}", file=sys.stderr)
        task = load_task(path)
        for name in learners:
            start = perf_counter()
            scores = score(task, LEARNERS[name].run(task))
            seconds = perf_counter() - start
            yield {"dataset": path.stem, "learner": name, **scores, "seconds": seconds}


def print_results(results: pd.DataFrame) -> None:
    """Print a table for each measure, then the averages over the data sets."""
    learners = list(results["learner"].unique())
    summary = []
    for measure, (title, average, style) in MEASURES.items():
        table = results.pivot(index="dataset", columns="learner", values=measure)
        table = table[learners]
        rows = table.map(style.format).itertuples()
        print_table(title, ["Data set", *learners], rows)
        summary.append([title, *map(style.format, table.apply(average))])
    title = (
        f"Means over {results['dataset'].nunique()} data sets (geometric for leaves)"
    )
    print_table(title, ["Measure", *learners], summary)


def main() -> None:
    """Run the benchmark from the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="ARFF files, the class last")
    parser.add_argument(
        "--learners", nargs="+", choices=LEARNERS, default=LEARNERS, help="default: all"
    )
    parser.add_argument("--csv", type=Path, help="also write the scores to this file")
    args = parser.parse_args()

    paths = sorted(args.folder.glob("*.arff"))
    if not paths:
        parser.error(f"no ARFF files in {args.folder}")
    wanted = list(dict.fromkeys(args.learners))
    learners = [name for name in wanted if LEARNERS[name].is_installed()]
    if not learners:
        parser.error(f"not found: {', '.join(wanted)}")

    print_environment(["sklearn_id3", "scikit-learn", "c50py"])
    print_not_found([name for name in wanted if name not in learners])
    results = pd.DataFrame(evaluate(paths, learners))
    print_results(results)
    if args.csv:
        results.to_csv(args.csv, index=False, float_format="%.6f")


if __name__ == "__main__":
    main()
