// Rewrites an expression of the `group` option (base/regex) as a RegExp that means the same. Every character and class
// becomes a set of code points, because JavaScript's own escapes, classes and letter case reach beyond ASCII.

const CLASSES = new Map(
  Object.entries({
    "[:digit:]": "0-9",
    "[:word:]": "\\w",
    "[:space:]": "\\t-\\r ",
    "[:alpha:]": "A-Za-z",
    "[:alnum:]": "0-9A-Za-z",
    "[:upper:]": "A-Z",
    "[:lower:]": "a-z",
    "[:xdigit:]": "0-9A-Fa-f",
    "[:blank:]": "\\t ",
    "[:punct:]": "!-/:-@[-`{-~",
    "[:print:]": " -~",
    "[:cntrl:]": "\\x00-\\x1f\\x7f",
    "[:graph:]": "!-~",
    "\\d": "\\d",
    "\\D": "\\D",
    "\\w": "\\w",
    "\\W": "\\W",
    "\\s": "\\t-\\r ",
    "\\S": "\\x00-\\x08\\x0e-\\x1f!-\\u{10ffff}",
  }),
);
const LETTERS = [..."abcdefghijklmnopqrstuvwxyz"];

const CHARACTER = String.raw`\\x[\da-fA-F]{2}|\\u[\da-fA-F]{4}|\\.|.`;
const CLASS = String.raw`\[[:=.](?:\w+:\])?|\\[dDwWsS]`;
const MEMBER = new RegExp(`(${CLASS})|(${CHARACTER})(?:-(${CLASS}|${CHARACTER}))?`, "gsu");
const SET = String.raw`\[\^?\]?(?:\[:\w+:\]|\\.|\[(?!:\w+:\])|[^[\]\\])*\]`;
const TOKEN = new RegExp(String.raw`${SET}|\(\?:?|\{\d*,?\d*\}|${CHARACTER}`, "gsu");

/** @param {string} written one character, perhaps as an escape */
function translateCharacter(written) {
  if (/^\\[tnr]$/.test(written)) return written;
  if (/^\\[xu]./.test(written)) return `\\u{${written.slice(2)}}`;
  if (/^\\[\da-zA-Z<>]?$|^\[./.test(written)) throw new SyntaxError(`${written} is not supported here`);
  return `\\u{${written.codePointAt(written.startsWith("\\") ? 1 : 0)?.toString(16)}}`;
}

/**
 * @param {string} token a set in brackets, a class such as \d, or one character
 * @param {boolean} anyCase
 */
function translateSet(token, anyCase) {
  if (/^\[:\w+:\]$/.test(token) && CLASSES.has(token))
    throw new SyntaxError(`a class needs two pairs of brackets: [${token}]`);
  const [, caret = "", written = token] = /^\[(\^?)(.*)\]$/su.exec(token) ?? [];
  if (token === "[" || written === "") throw new SyntaxError("a [ is not closed; write \\[ for the character");
  const members = written.replace(MEMBER, (_, name, low, high) => {
    return CLASSES.get(name) ?? translateCharacter(name ?? low) + (high ? `-${translateCharacter(high)}` : "");
  });
  const set = new RegExp(`[${members}]`, "u");
  const cases = anyCase ? LETTERS.map((letter) => letter + letter.toUpperCase()).filter((both) => set.test(both)) : [];
  return `[${caret}${members}${cases.join("")}]`;
}

/**
 * Unlike base/regex, JavaScript drops a round of a repeat that matched nothing, and forgets the captures of the round
 * before. Where that could show, there is a message instead of other groups.
 * @param {string} bracket translated, with its ( and )
 * @param {string} repeat
 */
function checkRepeatedBracket(bracket, repeat) {
  const shape = bracket.replace(/\[(?:\\.|[^\]\\])*\]/g, "x").replace(/[$^]|\\[bB]/g, "");
  if (new RegExp(`^${shape}$`).test(""))
    throw new SyntaxError(`in the page, a ( ) before ${repeat} must match at least one character`);
  if (repeat !== "?" && /.\((?!\?)/.test(shape) && /\||\)(?:[?*]|\{0)/.test(shape))
    throw new SyntaxError(`in the page, write (?: ) for the brackets within a ( ) before ${repeat}`);
}

/**
 * Throws a SyntaxError that names the cause.
 * @param {string} written
 */
export function translatePattern(written) {
  const anyCase = written.startsWith("(?i)");
  const opened = [];
  let source = "";
  let lastOpened = 0;
  for (const [token] of written.slice(anyCase ? "(?i)".length : 0).matchAll(TOKEN)) {
    if (token === "(?") throw new SyntaxError("of the (? forms, only (?: and a leading (?i) are supported");
    if (token.startsWith("(")) opened.push(source.length);
    if (token === ")") lastOpened = opened.pop() ?? 0;
    if (/^[*+?{]/.test(token) && source.endsWith(")")) checkRepeatedBracket(source.slice(lastOpened), token);
    const isOperator = /^(?:[$^.|()*+?{]|\\[bB])/.test(token);
    source += isOperator ? token.replace(/^\{,(?=\d)/, "{0,") : translateSet(token, anyCase);
  }
  // Without the look-behind, Chrome finds a \B between the two halves of an emoji.
  return new RegExp(source.replaceAll("\\B", "(?<=^|.)\\B"), "su");
}
