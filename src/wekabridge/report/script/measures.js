// Of n baskets, a hold the left side, b the right side and ab both. The tests hold these to Python's values.

const cellsOf = (a, b, ab, n) => [
  [ab, a, b],
  [a - ab, a, n - b],
  [b - ab, n - a, b],
  [n - a - b + ab, n - a, n - b],
];

const information = (cell, row, column, n) => (cell > 0 ? cell * Math.log2((cell * n) / (row * column)) : 0);

export const MEASURES = {
  count: {
    title: "Baskets",
    help: "How many baskets hold both sides.",
    format: "whole",
    of: (_a, _b, ab) => ab,
  },
  support: {
    title: "Support",
    help: "The share of all baskets that hold both sides.",
    isShare: true,
    formula: "ab / n",
    of: (_a, _b, ab, n) => ab / n,
  },
  confidence: {
    title: "Confidence",
    help: "Of the baskets with the left side, the share that also hold the right side.",
    isShare: true,
    formula: "ab / a",
    of: (a, _b, ab) => ab / a,
  },
  lift: {
    title: "Lift",
    help: "How many times as often the sides meet as they would by chance. 1 means no link.",
    formula: "(ab / a) / (b / n)",
    of: (a, b, ab, n) => (ab * n) / (a * b),
  },
  leverage: {
    title: "Leverage",
    help: "The share of baskets that hold both sides, less the share that chance would give.",
    formula: "ab/n - (a/n)(b/n)",
    of: (a, b, ab, n) => (ab * n - a * b) / (n * n),
  },
  conviction: {
    title: "Conviction",
    help: "How many times as often the rule would fail by chance as it does. ∞ if it never fails.",
    formula: "(a * (n - b) / n) / (a - ab)",
    of: (a, b, ab, n) => (a * (n - b) + (b === n && a !== 0)) / (n * (a - ab)),
  },
  weka_conviction: {
    title: "Weka's conviction",
    help: "Conviction as Weka prints it: with one more failure counted, so that it is never ∞.",
    formula: "(a * (n - b) / n) / (a - ab + 1)",
    of: (a, b, ab, n) => (a * (n - b)) / (n * (a - ab + 1)),
  },
  mutual_information: {
    title: "MI",
    help: "Mutual information: how many bits one side tells about the other. It weighs strength and frequency.",
    formula: "the sum of cell/n * log2(cell * n / (row * column))",
    filled: (a, b, ab, n) =>
      cellsOf(a, b, ab, n)
        .map(([cell, row, column]) => (cell ? `${cell}/${n} * log2(${cell} * ${n} / (${row} * ${column}))` : "0"))
        .join(" + "),
    of: (a, b, ab, n) => {
      const left = information(ab, a, b, n) + information(a - ab, a, n - b, n);
      const rest = information(n - a - b + ab, n - a, n - b, n);
      return Math.max((left + information(b - ab, n - a, b, n) + rest) / n, 0);
    },
  },
  jaccard: {
    title: "Jaccard",
    help: "Of the baskets with either side, the share that hold both.",
    isShare: true,
    formula: "ab / (a + b - ab)",
    of: (a, b, ab) => ab / (a + b - ab),
  },
  cosine: {
    title: "Cosine",
    help: "The geometric mean of the confidences in both directions.",
    isShare: true,
    formula: "ab / sqrt(a * b)",
    of: (a, b, ab) => ab / Math.sqrt(a * b),
  },
  kulczynski: {
    title: "Kulczynski",
    help: "The mean of the confidences in both directions.",
    isShare: true,
    formula: "(ab/a + ab/b) / 2",
    of: (a, b, ab) => (ab * (a + b)) / (2 * a * b),
  },
  imbalance_ratio: {
    title: "Imbalance",
    help: "How unequally common the two sides are, from 0 to 1.",
    isShare: true,
    formula: "|a - b| / (a + b - ab)",
    of: (a, b, ab) => Math.abs(a - b) / (a + b - ab),
  },
  zhangs_metric: {
    title: "Zhang's metric",
    help: "From -1, where the sides exclude each other, to 1, where the right never comes alone.",
    formula: "(ab * n - a * b) / max(ab * (n - a), a * (b - ab))",
    of: (a, b, ab, n) => (ab * n - a * b) / (Math.max(ab * (n - a), a * (b - ab)) || 1),
  },
  certainty: {
    title: "Certainty",
    help: "How far the left side moves the right side's share towards certain.",
    formula: "(ab/a - b/n) / (1 - b/n)",
    of: (a, b, ab, n) => (ab * n - a * b) / (a * (n - b) + (b === n) * a),
  },
  odds_ratio: {
    title: "Odds ratio",
    help: "The odds of the right side with the left side, over its odds without.",
    formula: "ab * (n - a - b + ab) / ((a - ab)(b - ab))",
    of: (a, b, ab, n) => (ab * (n - a - b + ab)) / ((a - ab) * (b - ab)),
  },
  phi: {
    title: "Phi",
    help: "The correlation of the two sides, from -1 to 1.",
    formula: "(ab * n - a * b) / sqrt(a * b * (n - a)(n - b))",
    of: (a, b, ab, n) => (ab * n - a * b) / Math.sqrt(a * b * (n - a) * (n - b)),
  },
  chi_squared: {
    title: "Chi-squared",
    help: "How far the table is from independence. It grows with the number of baskets.",
    formula: "n * (ab * n - a * b)^2 / (a * b * (n - a)(n - b))",
    of: (a, b, ab, n) => (n * (ab * n - a * b) ** 2) / (a * b * (n - a) * (n - b) || 1),
  },
};

export function filledIn(name, { a, b, ab, n }) {
  const { formula, filled } = MEASURES[name];
  const counts = { a, b, ab, n };
  return filled ? filled(a, b, ab, n) : formula.replace(/\b(?:ab|a|b|n)\b/g, (letter) => counts[letter]);
}
