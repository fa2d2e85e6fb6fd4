"""Coverage-guided fuzzing of the ARFF parser. It needs atheris.

    WEKABRIDGE_KERNELS=python python -m tests.formats.arff.fuzz CORPUS tests/formats/arff/cases -max_total_time=600
    WEKABRIDGE_KERNELS=compiled NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=$(mktemp -d) \\
        python -m tests.formats.arff.fuzz CORPUS -max_total_time=60

Uncompiled, the kernels give coverage, and Python checks every index. The second line runs the compiled
kernels, with bounds checks, from the corpus that the first one grew.
"""

import io
import os
import sys
from contextlib import nullcontext, suppress

import atheris

# Numba cannot compile instrumented code.
IS_UNCOMPILED = os.environ.get("WEKABRIDGE_KERNELS") == "python"

with atheris.instrument_imports(include=["wekabridge"]) if IS_UNCOMPILED else nullcontext():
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
