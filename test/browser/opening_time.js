// `write FILE` writes the large report. `open FILE` prints how long it takes to open and to answer, in milliseconds.

import assert from "node:assert/strict";
import { statSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { launchBrowser } from "./browser.js";
import { largeRecording } from "./recording.js";

/** @param {string} file */
async function measure(file) {
  const browser = await launchBrowser();
  try {
    const page = await browser.newPage({ viewport: { width: 1600, height: 1000 } });
    /** @type {(name: string, action: () => Promise<unknown>) => Promise<void>} */
    const timeUntilPainted = async (name, action) => {
      const start = performance.now();
      await action();
      await page.evaluate(() => new Promise((painted) => requestAnimationFrame(() => requestAnimationFrame(painted))));
      console.log(name, (performance.now() - start).toFixed(0));
    };
    await timeUntilPainted("open", () => page.goto(pathToFileURL(file).href));
    assert.equal(await page.textContent("#names-count"), "10,000 names in 1 group");
    assert.match((await page.textContent("#chosen-total")) ?? "", /^200,000 samples/);
    await timeUntilPainted("regroup", async () => {
      await page.fill("#group", "stage (\\d+)=>stage $1");
      await page.waitForSelector("#group[aria-busy=false]");
    });
    await timeUntilPainted("reverse", () => page.click("#reverse"));
    await timeUntilPainted("choose", () => page.click("#rows tr"));
    console.log("megabytes", (statSync(file).size / 1e6).toFixed(1));
  } finally {
    await browser.close();
  }
}

const [action, file] = process.argv.slice(2);
if (action === "write") writeFileSync(file, largeRecording().render("flamegraph"));
else await measure(file);
