"""Coverage-guided fuzzing of the ARFF parser. It needs atheris.

    NUMBA_DISABLE_JIT=1 python -m tests.formats.arff.fuzz CORPUS tests/formats/arff/cases -max_total_time=600
    NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=$(mktemp -d) python -m tests.formats.arff.fuzz CORPUS -max_total_time=60

With the JIT off the kernels give coverage, and NumPy checks every index. The second line runs the compiled
kernels, with bounds checks, from the corpus that the first one grew.
"""

import io
import os
import sys
from contextlib import nullcontext, suppress

import atheris

# Numba cannot compile instrumented code.
with atheris.instrument_imports(include=["wekabridge"]) if os.environ.get("NUMBA_DISABLE_JIT") else nullcontext():
    import wekabridge as wb
    import wekabridge.api.files


@atheris.instrument_func
def read_and_write(data):
    table = None
    with suppress(wb.WekabridgeError):
        table = wb.read_arff(io.BytesIO(data))
    if table is not None:
        written = io.BytesIO()
        with suppress(wb.WekabridgeError):
            wb.write_arff(table, written)
        if written.getvalue():
            assert wb.read_arff(io.BytesIO(written.getvalue())).to_lists() == table.to_lists()


if __name__ == "__main__":
    atheris.Setup(sys.argv, read_and_write)
    atheris.Fuzz()
