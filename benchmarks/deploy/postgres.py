"""Time a tree's SQL on PostgreSQL with and without its JIT compiler.

``python -m benchmarks.deploy.postgres "host=... dbname=..."``. It writes only a
temporary table.
"""

import sys
from collections.abc import Iterator
from timeit import repeat

import psycopg

from benchmarks.report import Row, duration, figure, print_environment, table
from benchmarks.speed.workloads import Workload
from sklearn_id3 import ID3Classifier, export_sql

N_ROWS = 100_000


@table(f"{N_ROWS:,} rows", ["Leaves", "jit = off", "jit = on", "Ratio"])
def costs(db: psycopg.Connection) -> Iterator[Row]:
    X, y = Workload(N_ROWS, n_categorical=5, n_numeric=5).build()
    declared = [f"{c} {'float8' if X[c].dtype == float else 'text'}" for c in X]
    db.execute(f"CREATE TEMPORARY TABLE t ({', '.join(declared)})")
    with db.cursor().copy("COPY t FROM STDIN (FORMAT csv)") as copy:
        copy.write(X.to_csv(header=False, index=False))
    db.execute("ANALYZE t")
    for n_leaves in 50, 850:
        model = ID3Classifier(categorical_split="grouped", max_leaf_nodes=n_leaves)
        sql = export_sql(model.fit(X[:20_000], y[:20_000]), "postgres")
        off, on = (_seconds(db, f"SELECT sum({sql}) FROM t", j) for j in ("off", "on"))
        yield [str(model.get_n_leaves()), duration(off), duration(on), figure(on / off)]


def _seconds(db: psycopg.Connection, query: str, jit: str) -> float:
    db.execute(f"SET jit = {jit}")
    return min(repeat(lambda: db.execute(query).fetchall(), number=1, repeat=3))


if __name__ == "__main__":
    with psycopg.connect(sys.argv[1]) as connection:
        print_environment(["psycopg"])
        print(
            f"Server: PostgreSQL {connection.info.parameter_status('server_version')}"
        )
        costs(connection)
