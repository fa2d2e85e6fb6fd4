"""Random tables and options, run through real Weka and the native engine.

Run as a script for a long campaign: python -m tests.weka.differential FIRST_SEED COUNT
"""

import io
import random
import sys

import wekabridge as wb
from tests.weka.options_at_random import random_options

NAMES = ["a", "b", "c d", "Z", "é", "🍕", "ｚ", "a=b", "x1", "x10", "x2"]


def random_table(rng, most_labels):
    names = rng.sample(NAMES, rng.randint(2, 7))
    labels = [rng.sample(["n", "y", "m", "q r"], rng.randint(1, most_labels)) for _ in names]
    missing = [rng.choice([0, 0, 0.2, 0.5, 1 if rng.random() < 0.2 else 0.7]) for _ in names]
    weights = [[rng.random() ** 2 + 0.01 for _ in own] for own in labels]
    sparse_share = rng.choice([0, 0, 0, 1, 0.5])
    lines = ["@relation r"]
    lines += [f"@attribute '{name}' {{{','.join(map(repr, own))}}}" for name, own in zip(names, labels, strict=True)]
    lines.append("@data")
    for _ in range(rng.choice([1, 2, 3, 4, 5, 7, 10, 10, 14, 20, 25, 50, 100, rng.randint(1, 100)])):
        row = [
            "?" if rng.random() < gap else repr(rng.choices(own, weight)[0])
            for own, weight, gap in zip(labels, weights, missing, strict=True)
        ]
        if rng.random() < sparse_share:
            listed = [
                f"{at} {cell}" for at, cell in enumerate(row) if cell != repr(labels[at][0]) or rng.random() < 0.2
            ]
            lines.append("{" + ",".join(listed) + "}")
        else:
            lines.append(",".join(row))
    return "\n".join(lines), names


def outcome(text, words, algorithm, engine):
    try:
        run = wb.run_weka(io.StringIO(text), words, algorithm=algorithm, engine=engine, presence_only=False)
    except (wb.InputError, wb.WekaError):
        return None
    return (
        run.text,
        list(run.rules),
        {name: values.tolist() for name, values in run.rules.annotations.items()},
    )


def case(seed):
    rng = random.Random(seed)
    algorithm = rng.choice(["apriori", "apriori", "fpgrowth"])
    text, names = random_table(rng, 2 if algorithm == "fpgrowth" else 3)
    return text, random_options(rng, algorithm, names), algorithm


def outcomes(seed):
    return [outcome(*case(seed), engine) for engine in ("java", "native")]


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    differing = refused = with_rules = 0
    for seed in range(first, first + count):
        java, native = outcomes(seed)
        refused += java is None
        with_rules += bool(java and java[1])
        if java != native:
            differing += 1
            print("seed", seed, "differs:", *case(seed)[1:])
    print(f"{count} runs, {with_rules} with rules, {refused} refused, {differing} differing")
    sys.exit(bool(differing))
