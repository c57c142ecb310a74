// Exact times, which the data has as `40` or `81/2`.

/** @typedef {[numerator: bigint, denominator: bigint]} Time */

/**
 * Reads `40`, `81/2` or `40.5`.
 * @param {string} text
 * @returns {Time | undefined}
 */
export function parseTime(text) {
  const [, whole, denominator, decimals = ""] = /^(\d+)(?:\/(0*[1-9]\d*)|\.(\d*))?$/.exec(text.trim()) ?? [];
  if (whole === undefined) return undefined;
  return [BigInt(whole + decimals), denominator ? BigInt(denominator) : 10n ** BigInt(decimals.length)];
}

/** @type {(a: Time, b: Time) => Time} */
export const plus = ([a, b], [c, d]) => [a * d + c * b, b * d];

/** @type {(a: Time, b: Time) => Time} */
export const minus = (a, [c, d]) => plus(a, [-c, d]);

/** @type {(a: Time, b: Time) => boolean} */
export const isBefore = (a, b) => minus(a, b)[0] < 0n;

/**
 * A time that is not negative, in lowest terms.
 * @param {Time} time
 */
export function timeText([numerator, denominator]) {
  let [divisor, rest] = [denominator, numerator];
  while (rest > 0n) [divisor, rest] = [rest, divisor % rest];
  return divisor === denominator ? `${numerator / divisor}` : `${numerator / divisor}/${denominator / divisor}`;
}
