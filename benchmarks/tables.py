"""Reading a CSV file, beside numpy.loadtxt on the clean form of the same table.

Run: python benchmarks/tables.py
"""

import tempfile
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from verify.learning import read_table

ROWS, COLUMNS = 100_000, 20


def report(name: str, read: Callable[[], object]) -> None:
    seconds = []
    for _ in range(3):
        start = time.perf_counter()
        read()
        seconds.append(time.perf_counter() - start)
    tracemalloc.start()
    read()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(f"{name:40}{min(seconds):7.2f} s{peak / 2**20:7.0f} MiB")


def main() -> None:
    rng = np.random.default_rng(0)
    values = np.column_stack([rng.normal(size=(ROWS, COLUMNS)), rng.integers(0, 2, ROWS)])
    with tempfile.TemporaryDirectory() as folder:
        path, header = Path(folder, "table.csv"), ",".join([*(f"x{i}" for i in range(COLUMNS)), "y"])
        np.savetxt(path, values, "%.7g", ",", header=header, comments="")
        clean = path.read_text()
        print(f"{ROWS:,} rows × {COLUMNS + 1} columns, {len(clean) / 2**20:.0f} MiB")
        report("numpy.loadtxt", partial(np.loadtxt, path, delimiter=",", skiprows=1))
        forms = {
            "clean": clean,
            "semicolons and decimal commas": clean.replace(",", ";").replace(".", ","),
            "yes/no labels": clean.replace(",1\n", ",yes\n").replace(",0\n", ",no\n"),
        }
        for name, text in forms.items():
            path.write_text(text)
            report(f"read_table, {name}", partial(read_table, path, "y"))


if __name__ == "__main__":
    main()
