"""Any options that Apriori and FPGrowth take."""


def random_options(rng, algorithm, names):
    def maybe(chance, *words):
        return list(map(str, words)) if rng.random() < chance else []

    class_rules = algorithm == "apriori" and rng.random() < 0.25
    metric = 0 if class_rules else rng.randrange(4)
    thresholds = [[0, 0.3, 0.5, 0.8, 0.9, 1], [0.5, 1, 1.1, 1.5, 2], [-0.1, 0, 0.02, 0.1], [0, 0.5, 1, 1.1]][metric]
    words = ["-T", str(metric), *maybe(0.85, "-C", rng.choice(thresholds))]
    words += maybe(0.8, "-N", rng.choice([0, 1, 2, 3, 5, 10, 20, 100, 1000, 2147483647]))
    words += maybe(0.5, "-D", rng.choice([0.01, 0.03, 0.1, 0.25, 0.5, 1, 2]))
    fractions = [0.01, 0.07, 0.1, 0.2, 0.29, 0.34, 0.5, 0.9, 1]
    if algorithm == "apriori":
        words += maybe(0.7, "-M", rng.choice([0, *fractions])) + maybe(0.2, "-U", rng.choice([0.29, 0.3, 0.5, 0.75]))
        words += maybe(0.2, "-S", rng.choice([0.005, 0.05, 0.5, 1])) + maybe(0.3, "-I") + maybe(0.15, "-R")
        words += maybe(0.3, "-Z") + maybe(0.1, "-B", rng.choice([";|", ",,", "x"])) + maybe(0.05, "-V")
        return words + ["-A"] * class_rules + maybe(0.5, "-c", rng.choice([-1, "last", 1, 2]))
    words += maybe(0.7, "-M", rng.choice([*fractions, 2, 3, 7])) + maybe(0.2, "-U", rng.choice([0.3, 0.5, 0.75, 4]))
    words += maybe(0.2, "-P", 1) + maybe(0.25, "-I", rng.randint(0, 4)) + maybe(0.25, "-S") + maybe(0.15, "-use-or")
    for flag in ("-rules", "-transactions"):
        words += maybe(0.15, flag, ",".join(rng.choices([*names, "unknown"], k=rng.randint(1, 2))))
    return words
