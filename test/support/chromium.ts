import { join } from "node:path";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { findTool } from "./tools.ts";

export const WIDE = { width: 1360, height: 860 };
export const NARROW = { width: 375, height: 740 };

/**
 * One browser for a file of tests. Gives a way to open a page in a fresh profile. A test fails if
 * its page throws, breaks the content security policy, or asks for anything from elsewhere.
 */
export function withChromium() {
  let browser;
  beforeAll(async () => {
    browser = await chromium.launch({
      // The whole browser would draw a window's own parts for each profile, at twice the cost.
      executablePath: findTool("chromium-headless-shell"),
      args: ["--disable-gpu", "--disable-quic"],
      env: { PATH: process.env.PATH },
    });
  });
  afterAll(() => browser?.close());

  return async (url, { alsoReaches, ...options } = {}) => {
    const context = await browser.newContext({
      viewport: WIDE,
      reducedMotion: "reduce",
      ...options,
    });
    const page = await context.newPage();
    const troubles = [];
    page.on("pageerror", (error) => troubles.push(error.message));
    page.on("console", (message) => {
      if (message.type() === "error" && !/^Failed to load resource/.test(message.text()))
        troubles.push(message.text());
    });
    page.on("request", (request) => {
      const { origin } = new URL(request.url());
      if (origin !== new URL(url).origin && origin !== alsoReaches) troubles.push(request.url());
    });
    onTestFinished(async () => {
      await context.close();
      expect(troubles).toEqual([]);
    });
    await page.goto(url);
    return page;
  };
}

/** As on a return to its tab, the page reads everything again at once. */
export function comeBack(page) {
  return page.evaluate(() => dispatchEvent(new Event("visibilitychange")));
}

/** All that axe objects to, at any level. */
export async function violationsOn(page) {
  if (!(await page.evaluate(() => "axe" in globalThis))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() =>
    globalThis.axe.run({ preload: false, resultTypes: ["violations"] }),
  );
  return violations.flatMap(({ id, nodes }) =>
    nodes.slice(0, 3).map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
  );
}

/** Waits until nothing on the page is loading. */
export async function settled(page) {
  await page.getByRole("heading", { level: 1 }).waitFor();
  await page.locator(".loading").first().waitFor({ state: "detached" });
  await page.evaluate(
    () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
  );
}

/** With a folder in SCREENSHOTS, each view is saved there, at both sizes and in both themes. */
const { SCREENSHOTS } = process.env;
const LOOKS = [
  ["wide", WIDE, "light"],
  ["narrow", NARROW, "dark"],
  ...(SCREENSHOTS
    ? [
        ["wide", WIDE, "dark"],
        ["narrow", NARROW, "light"],
      ]
    : []),
];

/** What is wrong with the page in any look: by axe, or because it scrolls sideways. */
export async function faultsOf(page, name) {
  const faults = [];
  await settled(page);
  for (const [size, viewport, colorScheme] of LOOKS) {
    await page.setViewportSize(viewport);
    await page.emulateMedia({ colorScheme });
    await settled(page);
    if (SCREENSHOTS)
      await page.screenshot({
        path: join(SCREENSHOTS, `${name}-${size}-${colorScheme}.png`),
        fullPage: true,
      });
    const found = await violationsOn(page);
    if (await page.evaluate(() => document.documentElement.scrollWidth > innerWidth))
      found.push("it scrolls sideways");
    faults.push(...found.map((fault) => `${name}, ${size}, ${colorScheme}: ${fault}`));
  }
  return faults;
}
