// Headless Chromium, from CHROMIUM or the PATH.

import { existsSync } from "node:fs";
import path from "node:path";
import { chromium } from "playwright-core";

function findChromium() {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const candidates = ["chromium", "chromium-browser"].flatMap((name) =>
    folders.map((folder) => path.join(folder, name)),
  );
  const found = process.env.CHROMIUM ?? candidates.find(existsSync);
  if (!found) throw new Error("chromium is not on the PATH; install it or set CHROMIUM");
  return found;
}

export function launchBrowser() {
  return chromium.launch({
    executablePath: findChromium(),
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
}
