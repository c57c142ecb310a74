// Chromium and Firefox, headless, as the system has installed them. CHROMIUM and FIREFOX name others.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { launch } from "puppeteer-core";

/** @import { Browser, LaunchOptions } from "puppeteer-core" */

/** Long enough for any machine, as it only ends what would hang. */
export const PATIENCE = 900_000;

/** What a laptop's screen leaves for a page. */
const defaultViewport = { width: 1366, height: 700 };

/** @param {string[]} names */
function onPath(...names) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const found = names.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) => existsSync(path));
  if (!found) throw new Error(`${names[0]} is not installed`);
  return found;
}

/** @type {Record<string, () => LaunchOptions>} */
const OPTIONS = {
  chromium: () => ({
    executablePath: process.env.CHROMIUM ?? onPath("chromium", "chromium-browser"),
    pipe: true,
    ignoreDefaultArgs: ["--hide-scrollbars"],
    args: ["--disable-gpu", "--disable-quic", "--disable-component-update", ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])],
  }),
  firefox: () => ({ browser: "firefox", executablePath: process.env.FIREFOX ?? onPath("firefox-esr", "firefox") }),
};

/** @param {(browser: Browser, name: string) => Promise<void>} work */
export async function inEachBrowser(work) {
  for (const [name, options] of Object.entries(OPTIONS)) {
    const browser = await launch({ ...options(), defaultViewport, timeout: PATIENCE, protocolTimeout: PATIENCE });
    try {
      await work(browser, name);
    } finally {
      await browser.close();
    }
  }
}
