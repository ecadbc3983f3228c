"""Reading a CSV file in several forms, beside numpy.loadtxt on the clean form of the same table.

Run: python benchmarks/tables.py [ROWS]
"""

import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from verify.learning import read_table

COLUMNS = 10
WARDS = ("east", "north", "south", "west", "Zürich")


def report(name: str, read: Callable[[], object]) -> None:
    start = time.process_time()
    read()
    print(f"{name:60}{time.process_time() - start:7.2f} s of CPU", flush=True)


def forms(clean: str) -> Iterator[tuple[str, str, list[str]]]:
    """Each form's name, its text, and the columns to ignore."""
    yield "clean", clean, []
    yield "semicolons and decimal commas", clean.replace(",", ";").replace(".", ","), []
    yield "yes/no labels", clean.replace(",1\n", ",yes\n").replace(",0\n", ",no\n"), []
    yield "aligned with spaces", clean.replace(",", "  "), []
    header, *rows = clean.splitlines()
    texts = (f'P{number},{WARDS[number % 5]},"Seen, case {number}",{row}' for number, row in enumerate(rows))
    mixed = "\n".join([f"id,ward,note,{header}", *texts])
    yield "identifiers, categories and free text, ignored", mixed, ["id", "ward", "note"]
    yield "the same, encoded or left out", mixed, []


def main() -> None:
    rows, rng = int(sys.argv[1]) if sys.argv[1:] else 1_000_000, np.random.default_rng(0)
    values = np.column_stack([rng.normal(size=(rows, COLUMNS)), rng.integers(0, 2, rows)])
    with tempfile.TemporaryDirectory() as folder:
        path, header = Path(folder, "table.csv"), ",".join([*(f"x{i}" for i in range(COLUMNS)), "y"])
        np.savetxt(path, values, "%.7g", ",", header=header, comments="")
        clean = path.read_text()
        print(f"{rows:,} rows × {COLUMNS + 1} columns, {len(clean) / 2**20:.0f} MiB")
        report("numpy.loadtxt", partial(np.loadtxt, path, delimiter=",", skiprows=1))
        for name, text, ignore in forms(clean):
            path.write_text(text, encoding="utf-8")
            report(f"read_table, {name}", partial(read_table, path, "y", ignore=ignore))


if __name__ == "__main__":
    main()
