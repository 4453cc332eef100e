// The page's box and the `group` option are two implementations of one syntax. These tests hold them together.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Recording, seededRandom } from "./recording.js";
import { collapsedCounts, open, page, row, rows, textOf } from "./report.js";

const random = seededRandom(6);
const pick = (/** @type {string[]} */ choices) => choices[random(choices.length)];
const some = (/** @type {string[]} */ parts, /** @type {number} */ most) =>
  Array.from({ length: 1 + random(most) }, () => pick(parts)).join("");

const NAME_PARTS = ["a", "b", "ab", "B", "1", "42", " ", "-", "_", ".", "é", "😀", "0x", "C2", "beef", "fade01"];
const names = new Set([
  "Executor task launch worker for task 5.0 in stage 0.0 (TID 5)",
  "qtp12-34 /report/13?fmt=csv",
  "job 123E4567-e89b-12d3-a456-426614174000x1 db1 facade deadbeef 0xFF",
  "G1 Conc#0",
  ...Array.from({ length: 60 }, () => some(NAME_PARTS, 7)),
]);
const recording = new Recording();
[...names].forEach((name, i) => recording.task(1, name, [["run", i + 1]]));
recording.task(2, "[unseen 1]", [["run", 100]], { origin: "placeholder" });
recording.task(3, "unnamed: lib2", [["run", 101]], { origin: "derived" });
const report = recording.render("flamegraph");

/**
 * Samples by name under these rules, or the reason why they were refused.
 * @param {string[]} rules
 */
function groupedByOption(rules) {
  const options = rules.map((rule) => `group=${rule.replace(/(?<!\\),/g, "\\,")}`).join(",");
  try {
    return [...collapsedCounts(recording.render(`collapsed,${options}`))]
      .map(([name, count]) => [name || "(no name)", count])
      .sort();
  } catch (error) {
    return String(Object(error).stderr).trim();
  }
}

/** @param {string[]} rules */
async function groupedByBox(rules) {
  await page.$eval(
    "#group",
    (box, value) => Object.assign(box, { value }).dispatchEvent(new Event("input")),
    rules.join("\n"),
  );
  const problem = await page.$eval("#group-error", (error) => error.textContent);
  return (
    problem || (await rows("Name", "Samples")).map(([name, count]) => [name, Number(count.replaceAll(",", ""))]).sort()
  );
}

/** @param {string[][]} ruleLists */
async function assertAlike(ruleLists) {
  await open(report);
  let accepted = 0;
  for (const rules of ruleLists) {
    const expected = groupedByOption(rules);
    assert.deepEqual(await groupedByBox(rules), expected, rules.join("\n"));
    if (typeof expected !== "string") accepted++;
  }
  return accepted;
}

test("the box and the option agree on rules that people write", async () => {
  const good = [
    ["auto"],
    [" AUTO "],
    ["stage ([0-9]+)=>stage $1", "auto"],
    ["^qtp\\d+-\\d+ (/\\w+) => ${1}0 $$ $0 $"],
    ["(a|ab)(b?)=><$1|$2>"],
    ["(a)|(b)"],
    ["(?i)[[:upper:]]{2,3}"],
    ["(.+?)\\b"],
    ["[^\\W\\d]+"],
    ["\\u00e9|\\x41|😀."],
    ["[]a-]+"],
    ["lib(\\d)"],
    ["x*"],
    ["\\d{1\\,2}"],
  ];
  assert.equal(await assertAlike(good), good.length);
  const bad = [
    "(a",
    "a)",
    "[a",
    "*a",
    "a{2",
    "a{3,2}",
    "(a)\\1",
    "\\p",
    "[:digit:]",
    "[[:x:]]",
    "[b-a]",
    "(?=a)",
    "a=>$1",
    "(a)=>\\1",
    "a=>",
    "=>a",
    "(a{99}){99}",
    "\\<a",
    "\\xZ",
  ];
  assert.equal(await assertAlike(bad.map((rule) => [rule])), 0);
});

test("the box and the option agree on random rules", async () => {
  const atom = (/** @type {number} */ depth) =>
    depth < 2 && random(3) === 0
      ? `${pick(["(", "(", "(?:"])}${pattern(depth + 1)})`
      : pick(["a", "b", "ab", ".", "\\d", "\\w", "\\S", "[a-f]", "[^a]", "é", "-"]);
  const piece = (/** @type {number} */ depth) =>
    random(10) === 0
      ? pick(["^", "$", "\\b", "\\B"])
      : atom(depth) + pick(["", "", "", "*", "+", "?", "{2}", "{0,2}", "{1,}", "*?"]);
  /** @type {(depth: number) => string} */
  const pattern = (depth) => Array.from({ length: 1 + random(3) }, () => piece(depth)).join(random(3) === 0 ? "|" : "");
  const rules = Array.from({ length: 60 }, () => [pattern(0) + pick(["", "=><$0>", "=>$1/$0"])]);
  assert.ok((await assertAlike(rules)) > 40);
});

test("a bad rule leaves the last good grouping in place", async () => {
  await open(report);
  assert.equal(await page.inputValue("#group"), "", "these names are too unlike to open with auto");
  await page.click("#group-auto");
  const before = await rows("Name");
  await page.fill("#group", "stage (");
  assert.match(await textOf("#group-error"), /a \( is not closed/);
  assert.deepEqual(await rows("Name"), before);
});

test("names that the option grouped are not in the file, but their outlier shows", async () => {
  const logins = new Recording();
  [5, 200, 5].forEach((samples, i) => logins.task(1, `GET /login?token=secret${i}`, [["serve", samples]]));
  assert.match(logins.render("flamegraph"), /secret1/);
  const html = logins.render("flamegraph,group=GET /[a-z]+");
  assert.doesNotMatch(html, /secret\d|hunter2/);
  await open(html);
  await row("GET /login").click();
  assert.deepEqual((await rows("Name", "Samples", "Outlier")).slice(0, 2), [
    ["GET /login", "210", "40× median"],
    ["GET /login #2", "200", "40× median"],
  ]);
});
