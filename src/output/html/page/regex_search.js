// Matches as base/regex/search.c does. The browser's own engine picks other matches than POSIX, and can take
// exponential time over a half-typed pattern.

/** @import { Instruction, RegexProgram } from "./regex_compiler.js" */

/** @typedef {{pc: number, slots: number[]}} Way */

/** @param {string | undefined} character */
function isWordCharacter(character) {
  return /\w/.test(character ?? "");
}

/**
 * @param {Instruction["op"]} op
 * @param {string} text
 * @param {number} at
 */
function anchorHolds(op, text, at) {
  if (op === "^" || op === "$") return at === (op === "^" ? 0 : text.length);
  return (isWordCharacter(text[at - 1]) !== isWordCharacter(text[at])) === (op === "\\b");
}

/**
 * @param {Instruction} set
 * @param {number} character
 * @param {boolean} anyCase
 */
function setTakes({ op, bounds }, character, anyCase) {
  const lower = character | 0x20;
  const other = anyCase && lower >= 0x61 && lower <= 0x7a ? character ^ 0x20 : character;
  for (let i = 0; i < bounds.length; i += 2) {
    const low = bounds[i];
    const high = bounds[i + 1];
    if ((character >= low && character <= high) || (other >= low && other <= high)) return op === "set";
  }
  return op === "notSet";
}

/**
 * The leftmost match, then each capture, or null. It is the longest, or Perl's choice if a repeat is lazy.
 * @param {RegexProgram} program
 * @param {string} text
 * @returns {(string | null)[] | null}
 */
export function searchRegex({ code, captureCount, anyCase, hasLazyRepeat }, text) {
  const reached = new Array(code.length).fill(-1);
  const unset = new Array(2 * (captureCount + 1)).fill(-1);

  /** @type {(pc: number, slots: number[], at: number, ways: Way[]) => void} adds ways in order of preference */
  const follow = (pc, slots, at, ways) => {
    if (reached[pc] === at) return;
    reached[pc] = at;
    const { op, x, y } = code[pc];
    if (op === "set" || op === "notSet" || op === "match") {
      ways.push({ pc, slots });
    } else if (op === "split" || op === "jump") {
      follow(pc + x, slots, at, ways);
      if (op === "split") follow(pc + y, slots, at, ways);
    } else if (op === "save") {
      follow(pc + 1, slots.with(x, at), at, ways);
    } else if (anchorHolds(op, text, at)) {
      follow(pc + 1, slots, at, ways);
    }
  };

  /** @type {Way[]} */
  let ways = [];
  let best = unset;
  for (let at = 0; at <= text.length && (best === unset || ways.length > 0);) {
    if (best === unset) follow(0, unset, at, ways);
    const character = text.codePointAt(at) ?? -1;
    at += character > 0xffff ? 2 : 1;
    const current = ways;
    ways = [];
    for (const { pc, slots } of current) {
      if (best !== unset && slots[0] > best[0]) break;
      if (code[pc].op === "match") {
        best = slots;
        if (hasLazyRepeat) break;
      } else if (character >= 0 && setTakes(code[pc], character, anyCase)) {
        follow(pc + 1, slots, at, ways);
      }
    }
  }
  if (best === unset) return null;
  return Array.from({ length: captureCount + 1 }, (_, i) =>
    best[2 * i] < 0 ? null : text.slice(best[2 * i], best[2 * i + 1]),
  );
}
