// Compiles a regular expression into the same program as base/regex/compile.c. A test holds the two together.

/**
 * Jumps count from the instruction itself. A split prefers `x`. A save stores the position in slot `x`.
 * @typedef {object} Instruction
 * @property {"set" | "notSet" | "split" | "jump" | "save" | "^" | "$" | "\\b" | "\\B" | "match"} op
 * @property {number} x
 * @property {number} y
 * @property {number[]} bounds of a set: pairs of code points
 */

const MAX_PATTERN_BYTES = 1024;
const MAX_PROGRAM = 2000;
const MAX_CAPTURES = 9;
const MAX_NESTING = 32;
const NO_ATOM = -1;

/** Pairs of bounds, in rising order. */
const NAMED_SETS = new Map(
  Object.entries({
    digit: "09",
    word: "09AZ__az",
    space: "\t\r  ",
    alpha: "AZaz",
    alnum: "09AZaz",
    upper: "AZ",
    lower: "az",
    xdigit: "09AFaf",
    blank: "\t\t  ",
    punct: "!/:@[`{~",
    print: " ~",
    cntrl: "\x00\x1f\x7f\x7f",
    graph: "!~",
  }).map(([name, bounds]) => [name, [...bounds].map(codePoint)]),
);
const SET_ESCAPES = new Map(Object.entries({ d: "digit", w: "word", s: "space" }));
const CONTROL_ESCAPES = new Map(Object.entries({ t: 9, n: 10, r: 13 }));

/** @param {string} character */
function codePoint(character) {
  return character.codePointAt(0) ?? 0;
}

/**
 * @param {Instruction["op"]} op
 * @param {number[]} bounds
 * @returns {Instruction}
 */
function instruction(op, x = 0, y = 0, bounds = []) {
  return { op, x, y, bounds };
}

/** Throws a SyntaxError that names the cause. */
export class RegexProgram {
  /** @type {Instruction[]} */
  code = [];
  captureCount = 0;
  hasLazyRepeat = false;
  anyCase;
  #rest;
  /** Where the code starts that a repeat would apply to. */
  #atom = NO_ATOM;
  /** @type {{start: number, branch: number, capture: number}[]} the open brackets; a capture of -1 is none */
  #open = [];

  /** @param {string} pattern */
  constructor(pattern) {
    if (new TextEncoder().encode(pattern).length > MAX_PATTERN_BYTES)
      throw new SyntaxError(`it is longer than ${MAX_PATTERN_BYTES} bytes`);
    this.#rest = pattern;
    this.anyCase = this.#take(/^\(\?i\)/) !== null;
    this.#openBracket(0);
    while (this.#rest) this.#parseItem();
    if (this.#open.length > 1) throw new SyntaxError("a ( is not closed; write \\( for the character");
    this.#closeBracket();
    this.#emit(instruction("match"));
  }

  /** @param {RegExp} token anchored at the start */
  #take(token) {
    const found = token.exec(this.#rest);
    if (found) this.#rest = this.#rest.slice(found[0].length);
    return found;
  }

  #takeCharacter() {
    return this.#take(/^./su)?.[0] ?? "";
  }

  /** @param {Instruction} added */
  #emit(added, at = this.code.length) {
    if (this.code.length === MAX_PROGRAM) {
      throw new SyntaxError(
        `it has more than ${MAX_PROGRAM} steps with its repeats written out; use + or * for large counts`,
      );
    }
    this.code.splice(at, 0, added);
  }

  #parseItem() {
    const token = this.#take(/^(?:[$^)|*+?{]|\\[bB]|\((?:\?:?)?)/)?.[0];
    switch (token) {
      case "^":
      case "$":
      case "\\b":
      case "\\B":
        this.#atom = NO_ATOM;
        return this.#emit(instruction(token));
      case "(?:":
        return this.#openBracket(-1);
      case "(?":
        throw new SyntaxError("of the (? forms, only (?: and a leading (?i) are supported");
      case "(":
        return this.#openBracket(this.captureCount < MAX_CAPTURES ? ++this.captureCount : -1);
      case ")":
        if (this.#open.length === 1) throw new SyntaxError("a ) has no (; write \\) for the character");
        return this.#closeBracket();
      case "|":
        return this.#startAlternative();
      case "*":
        return this.#repeat(0, Infinity);
      case "+":
        return this.#repeat(1, Infinity);
      case "?":
        return this.#repeat(0, 1);
      case "{":
        return this.#parseCounts();
      default:
        this.#atom = this.code.length;
        return this.#emit(this.#parseAtom());
    }
  }

  #parseAtom() {
    if (this.#take(/^\./)) return instruction("notSet");
    if (this.#take(/^\[/)) return instruction(this.#take(/^\^/) ? "notSet" : "set", 0, 0, this.#parseSet());
    const member = this.#parseCharacter();
    return instruction("set", 0, 0, typeof member === "number" ? [member, member] : member);
  }

  /** @returns {number | number[]} a code point, or the bounds of a set such as \d */
  #parseCharacter() {
    const first = this.#takeCharacter();
    if (first !== "\\") return codePoint(first);
    const hex = this.#take(/^(?:x[\da-fA-F]{2}|u[\da-fA-F]{4})/);
    if (hex) return parseInt(hex[0].slice(1), 16);
    const letter = this.#takeCharacter();
    if (letter === "") throw new SyntaxError("it ends in a backslash; write [ ] for a space at the end");
    if (/[1-9]/.test(letter)) throw new SyntaxError(`back references such as \\${letter} are not supported`);
    if (/[<>]/.test(letter))
      throw new SyntaxError(`\\${letter} is ambiguous; write \\b for a word boundary, or [${letter}]`);
    if (/[xu]/.test(letter)) throw new SyntaxError("\\x needs two hex digits, and \\u four");
    if (!/[0a-zA-Z]/.test(letter)) return codePoint(letter);
    const bounds = NAMED_SETS.get(SET_ESCAPES.get(letter.toLowerCase()) ?? "");
    if (bounds) return letter >= "a" ? bounds : [0, ...bounds.map((bound, i) => bound + (i % 2 ? 1 : -1)), 0x10ffff];
    const control = CONTROL_ESCAPES.get(letter);
    if (control) return control;
    throw new SyntaxError(`\\${letter} is not supported; there are \\d \\w \\s \\b \\t \\n \\r \\xNN and \\uNNNN`);
  }

  #parseSetMember() {
    if (!this.#rest) throw new SyntaxError("a [ is not closed; write \\[ for the character");
    const opening = this.#take(/^\[(?::(\w+):\]|[:=.])/);
    if (!opening) return this.#parseCharacter();
    const bounds = NAMED_SETS.get(opening[1]);
    if (!bounds) throw new SyntaxError("unknown class in [ ]; there are [:digit:], [:alpha:], [:alnum:] and the like");
    return bounds;
  }

  #parseSet() {
    const bare = /^:(\w+):\]/.exec(this.#rest)?.[1] ?? "";
    if (NAMED_SETS.has(bare)) throw new SyntaxError(`a class needs two pairs of brackets: [[:${bare}:]]`);
    const bounds = [];
    do {
      const low = this.#parseSetMember();
      if (typeof low !== "number") {
        bounds.push(...low);
        continue;
      }
      const high = this.#take(/^-(?!\])/) ? this.#parseSetMember() : low;
      if (typeof high !== "number" || high < low)
        throw new SyntaxError("a range in [ ] runs backwards or ends in a class; put a plain - last");
      bounds.push(low, high);
    } while (!this.#take(/^\]/));
    return bounds;
  }

  #parseCounts() {
    const [, low = "", comma = "", high = ""] = this.#take(/^(\d*)(,?)(\d*)\}/) ?? [];
    const count = (/** @type {string} */ digits) => Math.min(Number(digits), 10 * MAX_PROGRAM);
    const max = !comma ? count(low) : high ? count(high) : Infinity;
    if (low + high === "" || max < count(low))
      throw new SyntaxError("a { must start a count such as {2} or {2,5}; write \\{ for the character");
    this.#repeat(count(low), max);
  }

  /**
   * @param {number} min
   * @param {number} max
   */
  #repeat(min, max) {
    const start = this.#atom;
    if (start === NO_ATOM) throw new SyntaxError("a *, +, ? or { has nothing to repeat; any text is .* here");
    this.#atom = NO_ATOM;
    const isLazy = this.#take(/^\?/) !== null;
    this.hasLazyRepeat ||= isLazy;
    const split = (/** @type {number} */ more, /** @type {number} */ done) =>
      isLazy ? instruction("split", done, more) : instruction("split", more, done);
    const body = this.code.splice(start);
    const copies = max === Infinity ? Math.max(min, 1) : max;
    if (body.length === 0) return;
    for (let copy = 0; copy < copies; copy++) for (const each of body) this.#emit({ ...each });
    if (max === Infinity) this.#emit(split(-body.length, 1));
    for (let copy = copies - 1; copy >= min; copy--) {
      const at = start + copy * body.length;
      this.#emit(split(1, this.code.length + 1 - at), at);
    }
  }

  /** @param {number} capture */
  #openBracket(capture) {
    if (this.#open.length > MAX_NESTING) throw new SyntaxError(`brackets are nested more than ${MAX_NESTING} deep`);
    const start = this.code.length;
    if (capture >= 0) this.#emit(instruction("save", 2 * capture));
    this.#open.push({ start, branch: this.code.length, capture });
    this.#atom = NO_ATOM;
  }

  #closeBracket() {
    const [{ start, capture }] = this.#open.splice(-1);
    for (let at = start; at < this.code.length; at++) {
      if (this.code[at].op === "jump" && this.code[at].x === 0) this.code[at].x = this.code.length - at;
    }
    this.#atom = start;
    if (capture >= 0) this.#emit(instruction("save", 2 * capture + 1));
  }

  #startAlternative() {
    const bracket = this.#open[this.#open.length - 1];
    this.#emit(instruction("jump"));
    this.#emit(instruction("split", 1, this.code.length + 1 - bracket.branch), bracket.branch);
    bracket.branch = this.code.length;
    this.#atom = NO_ATOM;
  }
}
