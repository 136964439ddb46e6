// Headless Chromium on its software WebGPU, and a static server on loopback.

import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, extname, join } from "node:path";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";

import { PNG } from "pngjs";
import { chromium } from "playwright-core";

/** What `scripts/web` built. */
export const built = process.env.DRAPERY_WEB ?? assert.fail("run these tests with scripts/test-web");
/** Milliseconds. Only a hang takes this long. */
const PATIENCE = 900_000;
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".wasm": "application/wasm" };

const onPath = (name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)).find(existsSync);
const browser = await chromium.launch({
  executablePath: process.env.DRAPERY_CHROMIUM ?? onPath("chromium") ?? assert.fail("install chromium, or name it in DRAPERY_CHROMIUM"),
  args: [
    "--enable-unsafe-webgpu", "--enable-features=Vulkan", "--use-vulkan=swiftshader", "--use-webgpu-adapter=swiftshader",
    "--use-angle=swiftshader", "--disable-gpu-watchdog", "--disable-quic",
  ],
});
after(() => browser.close());

/** It compresses what it sends, and counts those bytes. */
export async function serve(context, folder) {
  const site = { bytes: 0 };
  const server = createServer((request, response) => {
    const path = join(folder, new URL(request.url, "http://localhost").pathname.replace(/\/$/, "/index.html"));
    if (!existsSync(path)) return response.writeHead(404).end();
    const body = gzipSync(readFileSync(path));
    site.bytes += body.length;
    response.writeHead(200, { "Content-Type": TYPES[extname(path)], "Content-Encoding": "gzip" }).end(body);
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  context.after(() => server.close().closeAllConnections());
  return Object.assign(site, { url: `http://127.0.0.1:${server.address().port}` });
}

/** A tab that keeps its log, and its errors and warnings: WebGPU's own errors come as warnings. */
export async function openTab(context, options) {
  const page = await browser.newPage({ viewport: { width: 800, height: 560 }, ...options });
  context.after(() => page.close());
  page.setDefaultTimeout(PATIENCE);
  const tab = { page, errors: [], log: [] };
  page.on("console", (line) => (["error", "warning"].includes(line.type()) ? tab.errors : tab.log).push(line.text()));
  page.on("pageerror", (error) => tab.errors.push(error.stack));
  return tab;
}

/** Gives the first value of `look` that is true. Any error on the console fails. */
export async function until(tab, what, look) {
  for (const start = Date.now(); Date.now() - start < PATIENCE; await sleep(50)) {
    const value = await look();
    assert.deepEqual(tab.errors, [], `while waiting until ${what}`);
    if (value) return value;
  }
  assert.fail(`waited in vain until ${what}`);
}

/** Also saves it beside the build. */
export async function picture({ page }, name, clip) {
  mkdirSync(join(built, "pictures"), { recursive: true });
  return PNG.sync.read(await page.screenshot({ path: join(built, "pictures", `${name}.png`), clip })).data;
}

/** The share of a picture's pixels that pass a test, which is given each one's first byte. */
export function share(pixels, test) {
  let count = 0;
  for (let at = 0; at < pixels.length; at += 4) count += Number(test(at));
  return (4 * count) / pixels.length;
}

export const changed = (a, b) => share(a, (at) => [0, 1, 2].some((part) => Math.abs(a[at + part] - b[at + part]) > 8));
export const red = (pixels) => share(pixels, (at) => pixels[at] > 1.6 * pixels[at + 1] + 10);
