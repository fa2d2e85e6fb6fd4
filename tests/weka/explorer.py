"""Honest work: real Weka loads a random file, filters it and mines it, and prints as the Explorer or the command line.

It imports nothing from the package, and runs in a process of its own: python -m tests.weka.explorer FOLDER FIRST STOP
"""

import json
import random
import re
import subprocess
import sys
from pathlib import Path

from tests.weka.options_at_random import random_options

ATTRIBUTE, INSTANCE = "weka.filters.unsupervised.attribute.", "weka.filters.unsupervised.instance."
NAMES = ["age", "in come", "a-b", "Z", "é", "x1", "x10", "size", "play", "k=v"]
LABELS = [
    ["TRUE", "FALSE"], ["Yes", "No"], ["t"], ["y", "n"], ["low", "mid", "high"], [" a", " b"], ["≥50", "<50"],
    ["p q", "p", "q"], ["x", "x "], ["1st", "2"], ["a,b", "50%"],
]  # fmt: skip


def made(folder, seeds):
    """Each case has `data`, `text`, `style` and `table`: the names, labels and rows as Weka loaded them."""
    command = [sys.executable, "-m", __spec__.name, str(folder), str(seeds.start), str(seeds.stop)]
    subprocess.run(command, check=True, capture_output=True, cwd=Path(__file__).parents[2])
    return json.loads((folder / "cases.json").read_text("utf-8"))


def write_data(rng, path, most_labels):
    height, columns = rng.choice([8, 14, 30, 60, 100]), {}
    for name in rng.sample(NAMES, rng.randint(3, 6)):
        labels = rng.choice([each for each in LABELS if len(each) <= most_labels])
        values = rng.choice([labels, labels, labels, [0, 1], [1, 2, 3, 10], [round(0.1 * at, 1) for at in range(31)]])
        cells = rng.choices(values, [rng.random() ** 2 + 0.05 for _ in values], k=height)
        gaps = rng.choice([0, 0, 0.1, 0.4])
        columns[name] = values, [None if at and rng.random() < gaps else cell for at, cell in enumerate(cells)]
    if rng.random() < 0.3:
        columns = {"id": ([0], list(range(1, height + 1))), **columns}
    is_csv = path.suffix == ".csv"

    def spell(cell):
        return (
            "?"
            if cell is None
            else str(cell)
            if not isinstance(cell, str) or (is_csv and "," not in cell)
            else f'"{cell}"'
        )

    rows = [",".join(map(spell, row)) for row in zip(*(cells for _, cells in columns.values()), strict=True)]
    kinds = [
        f"{{{','.join(map(spell, own))}}}" if isinstance(own[0], str) else "numeric" for own, _ in columns.values()
    ]
    header = ["@relation shop", *map('@attribute "{}" {}'.format, columns, kinds), "@data"]
    path.write_text("\n".join(([",".join(columns)] if is_csv else header) + rows) + "\n", "utf-8")


def random_filter(rng, table):
    column, bins = rng.randint(1, max(table.numAttributes(), 1)), rng.choice([2, 2, 3, 5])
    return rng.choice([
        f"{ATTRIBUTE}Remove -R {column}", f"{ATTRIBUTE}Remove -R 1", f"{ATTRIBUTE}Remove -V -R 2-last",
        f"{ATTRIBUTE}Discretize -B {bins} -R {column}", f"{ATTRIBUTE}Discretize -F -B {bins} -precision 2",
        f"{ATTRIBUTE}Discretize -unset-class-temporarily -B {bins} -Y", f"{ATTRIBUTE}PKIDiscretize",
        f"{ATTRIBUTE}NumericToNominal -R {column}", f"{ATTRIBUTE}NumericToBinary", f"{ATTRIBUTE}NominalToBinary -N",
        f"{ATTRIBUTE}ReplaceMissingValues", f"{ATTRIBUTE}Reorder -R last-first", f"{ATTRIBUTE}RemoveUseless",
        f"{ATTRIBUTE}Normalize", f"{ATTRIBUTE}RemoveType -T numeric", f"{ATTRIBUTE}RemoveByName -E x.*",
        f"{ATTRIBUTE}MergeTwoValues -C {column}", f"{ATTRIBUTE}SwapValues -C {column}", f"{ATTRIBUTE}SortLabels",
        f'{ATTRIBUTE}RenameAttribute -find e -replace "E -R"', f"{ATTRIBUTE}AddID", f"{ATTRIBUTE}Copy -R {column}",
        f"{ATTRIBUTE}MathExpression -E A-1", f"{ATTRIBUTE}NumericCleaner -min 1 -min-default NaN",
        f'{ATTRIBUTE}RenameNominalValues -R first-last -N "y:yes, low:so so"', f"{ATTRIBUTE}MakeIndicator -C {column}",
        f"{INSTANCE}RemoveWithValues -C {column} -L 1", f"{INSTANCE}Resample -Z 80 -S {column}",
        f"{INSTANCE}RemovePercentage -P 25", f"{INSTANCE}Randomize", f"{INSTANCE}RemoveDuplicates",
        f'{INSTANCE}SubsetByExpression -E "not ismissing(ATT{column})"', f"{INSTANCE}RemoveRange -R 1-3",
        "weka.filters.supervised.attribute.Discretize", "weka.filters.supervised.instance.SpreadSubsample -M 1",
        "weka.filters.supervised.attribute.AttributeSelection", "weka.filters.supervised.instance.Resample -B 1",
    ])  # fmt: skip


def case(seed, folder, java):
    rng, utilities = random.Random(seed), java("weka.core.Utils")
    algorithm, style = rng.choice(["Apriori", "Apriori", "FPGrowth"]), rng.choice(["explorer"] * 3 + ["command line"])
    path = folder / f"shop {seed}{rng.choice(['.arff', '.csv'])}"
    write_data(rng, path, 2 if algorithm == "FPGrowth" else 3)
    loader = java(f"weka.core.converters.{'CSV' if path.suffix == '.csv' else 'Arff'}Loader")()
    loader.setSource(java("java.io.File")(str(path)))
    table = loaded = loader.getDataSet()
    is_filtered = rng.random() < 0.25 or (style == "command line" and table.checkForAttributeType(0))
    inner = []

    def built(kind, specification):
        name, *words = utilities.splitOptions(specification)
        return utilities.forName(java(kind), name, words)

    def apply(specification, class_position):
        nonlocal table
        own, made_filter = java("weka.core.Instances")(table), built("weka.filters.Filter", specification)
        own.setClassIndex(class_position)
        made_filter.setInputFormat(own)
        table = java("weka.filters.Filter").useFilter(own, made_filter)

    finish = rng.choice(
        [f"{ATTRIBUTE}Discretize -B 2", f"{ATTRIBUTE}Discretize -F -B 2", f"{ATTRIBUTE}NumericToNominal"]
    )
    for _ in range(rng.randint(0, 4)):
        if style == "explorer":
            last = table.numAttributes() - 1
            kept = last if table.classIndex() < 0 else table.classIndex()
            apply(random_filter(rng, table), rng.choice([kept, kept, kept, -1]))
        elif is_filtered:
            inner.append(random_filter(rng, table))
    if not is_filtered and table.checkForAttributeType(0):
        apply(finish, -1)
    names = [table.attribute(at).name() for at in range(table.numAttributes())]
    words = random_options(rng, algorithm.lower(), names) if rng.random() < 0.8 else []
    words = [word.replace("2147483647", "300") for word in words if word != "-V"]
    miner = utilities.forName(java("weka.associations.Associator"), f"weka.associations.{algorithm}", words)
    if is_filtered:
        chain = [word for each in (*inner, finish) for word in ("-F", each)]
        specification = f"weka.filters.MultiFilter {utilities.joinOptions(chain)}" if inner else finish
        outer = java("weka.associations.FilteredAssociator")()
        outer.setOptions(["-F", specification, "-c", rng.choice(["-1", "-1", "last", "2"])])
        outer.setAssociator(miner)
        miner = outer
    table.setClassIndex(-1)
    scheme = f"{miner.getClass().getName()} {utilities.joinOptions(miner.getOptions())}"
    miner.buildAssociations(java("weka.core.Instances")(table))
    has_strings = not is_filtered and table.checkForStringAttributes()
    if has_strings or re.search(r"(?m)^@attribute .* (numeric|string)$", miner.toString()):
        raise java("java.lang.Exception")("Weka does not notice that the class of its class rules is not nominal")
    text = f"{miner.toString()}\n=== Evaluation ===\n\nElapsed time: 0.012s\n"
    if style == "explorer":
        listed = "".join(f"{'':14}{name}\n" for name in names)
        text = (
            f"=== Run information ===\n\nScheme:       {scheme}\nRelation:     {table.relationName()}\n"
            f"Instances:    {table.numInstances()}\nAttributes:   {len(names)}\n{listed}"
            f"=== Associator model (full training set) ===\n\n{miner.toString()}\n"
        )
    return {"seed": seed, "data": str(path), "text": text, "style": style, "table": str(loaded.toString())}


if __name__ == "__main__":
    import jpype
    from weka.core import jvm

    jars, cases, folder = [], [], Path(sys.argv[1])
    jvm.add_bundled_jars(jars)
    flags = "-Dfile.encoding=UTF-8", f"-DWEKA_HOME={folder}", "-Dweka.packageManager.loadPackages=false"
    jpype.startJVM(*flags, classpath=jars, convertStrings=True)
    for number in range(int(sys.argv[2]), int(sys.argv[3])):
        # Weka refuses many random choices, and the next attempt makes others.
        for attempt in range(50):
            try:
                cases.append(case(number * 50 + attempt, folder, jpype.JClass))
                break
            except jpype.JException:
                continue
    (folder / "cases.json").write_text(json.dumps(cases), "utf-8")
