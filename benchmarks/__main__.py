"""python -m benchmarks [SUITE ...] prints each suite's tables and puts them into docs/benchmarks.md."""

import importlib
import re
import subprocess
import sys
from pathlib import Path

SUITES = "itemsets commands scale weka growth arff rules discovery orders report analysis".split()  # noqa: SIM905
PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"

if sys.argv[1:2] == ["--one"]:
    print("\n\n".join(importlib.import_module(f"benchmarks.{sys.argv[2]}_suite").tables()))
    sys.exit()
for suite in sys.argv[1:] or SUITES:
    if suite not in SUITES:
        sys.exit(f"the suites are {', '.join(SUITES)}")
    # A process for each, so that no suite inherits another's JVM, threads or memory.
    command = [sys.executable, "-m", "benchmarks", "--one", suite]
    tables = subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout
    print(tables)
    section = rf"(?s)(<!-- {suite} -->\n).*?(<!-- end -->)"
    PAGE.write_text(
        re.sub(section, lambda found, new=tables: found[1] + new + found[2], PAGE.read_text("utf-8")), "utf-8"
    )
