// Student's t distribution for 1, 2, 3... degrees of freedom. A general library adds 30 KB to the widget, gzipped.

/** The hypergeometric series 2F1(a, 1; c; x), for 0 <= x < 1. */
function series(a: number, c: number, x: number): number {
  let sum = 0;
  for (let k = 0, term = 1; term > sum * Number.EPSILON; k++) {
    sum += term;
    term *= (x * (a + k)) / (c + k);
  }
  return sum;
}

/** The chance of a t as far from zero as this, on either side. It is an incomplete beta function. */
export function twoSidedP(t: number, freedom: number): number {
  const [x, rest] = [1 / (1 + (t * t) / freedom), 1 / (1 + freedom / (t * t))];
  // The factor before the series, built up two degrees at a time from 0 or 1.
  let factor = freedom % 2 ? (2 / Math.PI) * Math.sqrt(x * rest) : Math.sqrt(rest);
  for (let degrees = freedom % 2; degrees < freedom; degrees += 2) factor *= (x * (degrees + 1)) / (degrees + 2);
  // The tails' series is slow near zero, and the middle's would round a small p away.
  return Math.abs(t) < 3
    ? 1 - freedom * factor * series((freedom + 1) / 2, 1.5, rest)
    : factor * series((freedom + 1) / 2, freedom / 2 + 1, x);
}

/** The t whose two-sided p-value is `p`. Even with one degree of freedom, that is less than 1 / p. */
export function criticalT(p: number, freedom: number): number {
  let [low, high] = [0, 1 / p];
  for (let middle = high / 2; low < middle && middle < high; middle = (low + high) / 2)
    if (twoSidedP(middle, freedom) > p) low = middle;
    else high = middle;
  return high;
}
