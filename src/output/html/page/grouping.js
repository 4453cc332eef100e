import { RegexProgram } from "./regex_compiler.js";
import { searchRegex } from "./regex_search.js";

// The rules of the `group` option, as in profile/group.c and profile/naming.c. A test holds the two together.

/** @import { Name } from "./model.js" */

/** @typedef {(text: string) => string | null} Rule gives the new name, or null when it does not match */

const DERIVED_MARK = "unnamed: ";
const MAX_TEMPLATE_BYTES = 1024;
const MAX_REFERENCES = 16;
const REFERENCE = /\$(?:\$|(\d)|\{(\d)\})/g;
const UUID_OR_WORD = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[\da-z]+/gi;
/** Short runs of hex letters are more often words, as in "db1" and "facade". */
const HEX_ID = /-|^(?:0x[\da-f]+|[\da-f]{8,}|(?=.*\d)[\da-f]{6,})$/i;
const PART_OF_HOTSPOT = /^(?:C1|C2|G1)$/;

/** @type {Rule} */
function foldIds(text) {
  const folded = text.replace(UUID_OR_WORD, (word) => {
    if (HEX_ID.test(word)) return "*";
    return PART_OF_HOTSPOT.test(word) ? word : word.replace(/\d+/g, "*");
  });
  return folded === text ? null : folded;
}

/**
 * Only ASCII white space, as in C.
 * @param {string} text
 */
function trimmed(text) {
  return text.replace(/^[\t-\r ]+|[\t-\r ]+$/g, "");
}

/**
 * @param {string} template
 * @param {number} captureCount
 */
function checkTemplate(template, captureCount) {
  if (template === "" || new TextEncoder().encode(template).length > MAX_TEMPLATE_BYTES) {
    throw new SyntaxError(`the name after => must have 1 to ${MAX_TEMPLATE_BYTES} bytes`);
  }
  const escaped = /\\(\d)/.exec(template);
  if (escaped) throw new SyntaxError(`write $${escaped[1]}, not ${escaped[0]}`);
  const numbers = [...template.matchAll(REFERENCE)].flatMap(([, plain, braced]) => plain ?? braced ?? []);
  const missing = numbers.find((number) => Number(number) > captureCount);
  if (missing) throw new SyntaxError(`$${missing} has no ( ) to refer to`);
  if (numbers.length > MAX_REFERENCES)
    throw new SyntaxError(`the name after => has more than ${MAX_REFERENCES} $ references`);
}

/**
 * @param {string} line
 * @returns {Rule}
 */
function parseRule(line) {
  const arrow = line.indexOf("=>");
  const pattern = trimmed(arrow < 0 ? line : line.slice(0, arrow));
  const template = arrow < 0 ? null : trimmed(line.slice(arrow + 2));
  if (pattern === "") throw new SyntaxError("the regular expression is missing");
  if (template === null && /^auto$/i.test(pattern)) return foldIds;
  const program = new RegexProgram(pattern);
  if (template !== null) checkTemplate(template, program.captureCount);
  return (text) => {
    const match = searchRegex(program, text);
    if (!match) return null;
    if (template === null) return match.length === 1 ? match[0] : (match.slice(1).find((part) => part !== null) ?? "");
    return template.replace(REFERENCE, (all, plain, braced) => (all === "$$" ? "$" : (match[plain ?? braced] ?? "")));
  };
}

/**
 * A rule on each line that is not blank. Throws a SyntaxError that names the rule and the cause.
 * @param {string} lines
 */
export function parseRules(lines) {
  return lines
    .split("\n")
    .filter(trimmed)
    .map((line) => {
      try {
        return parseRule(line.replaceAll("\\,", ",")); // as an option string must spell a comma
      } catch (error) {
        throw error instanceof SyntaxError ? new SyntaxError(`bad group '${line}': ${error.message}`) : error;
      }
    });
}

/**
 * What the first rule that matches makes of a name, or null. No rule hides a placeholder or the mark of a derived label.
 * @param {Rule[]} rules
 * @param {Name} name
 */
export function applyRules(rules, { text, origin }) {
  if (origin === "placeholder") return null;
  for (const rule of rules) {
    const grouped = rule(text);
    if (grouped !== null)
      return origin === "derived" && !grouped.startsWith(DERIVED_MARK) ? DERIVED_MARK + grouped : grouped;
  }
  return null;
}
