"""`python -m verify.kernel FILE…` checks certificates with nothing loaded but the kernel."""

from __future__ import annotations

import sys
from pathlib import Path

import msgspec

from verify.errors import CertificateRejected, InputError
from verify.kernel import certificate
from verify.kernel.theorem import check


def main(files: list[str]) -> int:
    """0 if all are accepted, 1 if one is rejected, and 2 for bad input."""
    if not files:
        print("usage: python -m verify.kernel CERTIFICATE.json ...", file=sys.stderr)
        return 2
    worst = 0
    for file in files:
        try:
            theorem = check(certificate.read(msgspec.json.decode(Path(file).read_bytes())))
        except CertificateRejected as error:
            print(f"{file}: rejected: {error}", file=sys.stderr)
            worst = max(worst, 1)
        except (InputError, OSError, ValueError, RecursionError) as error:
            print(f"{file}: {error}", file=sys.stderr)
            worst = 2
        else:
            print(f"{file}: {'proved' if theorem.is_true else 'refuted'}: {theorem.setting.reading}")
    return worst


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
