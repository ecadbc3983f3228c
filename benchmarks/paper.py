"""Time `omniverify paper --out` on one core and on all, beside the replay of its report, and list the slowest claims.

Run: python benchmarks/paper.py
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

OMNIVERIFY = Path(sys.executable).with_name("omniverify")
SLOWEST = 10


def seconds_of(*arguments: str) -> float:
    start = time.perf_counter()
    subprocess.run([OMNIVERIFY, *arguments], check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for jobs in sorted({1, os.cpu_count() or 1}):
            print(f"paper --jobs {jobs}: {seconds_of('paper', '--jobs', str(jobs), '--out', folder):6.1f} s")
        print(f"replay:         {seconds_of('replay', folder):6.1f} s")
        claims = json.loads(Path(folder, "report.json").read_bytes())["claims"]
    print(f"\nThe slowest of {len(claims)} claims:")
    for claim in sorted(claims, key=lambda claim: -claim["seconds"])[:SLOWEST]:
        print(f"{claim['seconds']:6.1f} s  {claim['id']}")


if __name__ == "__main__":
    main()
