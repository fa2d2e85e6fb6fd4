// How numbers are spelled.

const WHOLE = new Intl.NumberFormat("en");
const MONEY = new Intl.NumberFormat("en", { minimumFractionDigits: 2, maximumFractionDigits: 2 });

export const whole = (value) => WHOLE.format(value);

export const plural = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

function real(value) {
  if (value !== 0 && Math.abs(value) < 1e-4) return value.toExponential(1);
  return value.toFixed(Math.abs(value) < 100 ? 4 : 2);
}

/** From its logarithm, which does not underflow. */
export function probability(logarithm) {
  if (logarithm >= -4) return real(10 ** logarithm);
  const [digits, carried] = (10 ** (logarithm - Math.floor(logarithm))).toExponential(1).split("e");
  return `${digits}e${Math.floor(logarithm) + Number(carried)}`;
}

const FORMATS = {
  real,
  whole,
  probability,
  short: (value) => String(Number(value.toPrecision(3))),
  money: (value) => MONEY.format(value),
  asGiven: (value) => String(Number(value.toPrecision(7))),
};

export function spelled(value, format = "real") {
  if (Number.isNaN(value)) return "";
  return Number.isFinite(value) ? FORMATS[format](value) : `${value < 0 ? "-" : ""}∞`;
}

export function percent(share) {
  const nearestEnd = Math.min(share, 1 - share);
  const digits = nearestEnd === 0 || nearestEnd >= 0.01 ? 0 : -Math.floor(Math.log10(100 * nearestEnd));
  return `${(100 * share).toFixed(digits)}%`;
}
