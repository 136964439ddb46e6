// The viewer's page, as a visitor uses it.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { built, changed, openTab, picture, red, serve, until } from "./browser.js";

const GALLERY = readdirSync(new URL("../../../gallery", import.meta.url)).flatMap((name) => name.match(/^(.+)\.toml$/)?.[1] ?? []);
/** What the panel and the header leave of the picture. */
const SCENE_AREA = { x: 345, y: 50, width: 455, height: 460 };
const CURTAIN = {
  "curtain.toml": `ground = false
[[cloth]]
mesh = "meshes/square.obj"
pin = { top = 0 }
damping = 3
color = [0.8, 0, 0]
[camera]
eye = [0, 0, 3]
target = [0, 0, 0]`,
  "square.obj": square(8),
};

function square(side) {
  const lines = [];
  for (let vertex = 0; vertex < side * side; vertex++) {
    const [column, row, own] = [vertex % side, Math.floor(vertex / side), vertex + 1];
    lines.push(`v ${column / (side - 1) - 0.5} ${row / (side - 1) - 0.5} 0`);
    if (column > 0 && row > 0) lines.push(`f ${own} ${own - 1} ${own - side - 1} ${own - side}`);
  }
  return lines.join("\n");
}

async function visit(context, query, options, prepare) {
  const [site, tab] = [await serve(context, join(built, "site")), await openTab(context, options)];
  if (prepare) await tab.page.addInitScript(prepare);
  await tab.page.goto(`${site.url}/?${query}&limits=default`);
  tab.message = () => tab.page.locator("#message").textContent();
  tab.until = (what, holds) =>
    until(tab, what, async () => {
      const state = await tab.page.evaluate(() => globalThis.drapery?.trace());
      assert.ok(await tab.page.locator("#reload").isHidden(), await tab.message());
      return state && holds(state) && state;
    });
  tab.shows = (scene, oldError = null) =>
    tab.until(`it shows ${scene}`, (state) => {
      assert.ok([null, oldError].includes(state.error), state.error);
      return state.scene === scene && state.time > 0 && state.centres.length === state.pins.length;
    });
  /** From the canvas's pixels to the page's. */
  tab.onPage = async ([x, y]) => {
    const [box, scale] = [await tab.page.locator("canvas").boundingBox(), await tab.page.evaluate(() => devicePixelRatio)];
    return [box.x + x / scale, box.y + y / scale];
  };
  /** A popup is laid out once before it is shown, so this waits until the control has come to rest. */
  tab.control = async (name) => {
    let last;
    const isStill = (state) => state.controls[name] && state.frame > (last ??= state).frame + 2;
    return tab.onPage((await tab.until(`there is a control ${name}`, isStill)).controls[name]);
  };
  tab.click = async (name) => tab.page.mouse.click(...(await tab.control(name)));
  return Object.assign(tab, { site });
}

async function drop({ page }, files) {
  const list = Object.entries(files).map(([name, contents]) => [name, Buffer.from(contents).toString("base64")]);
  const dataTransfer = await page.evaluateHandle((list) => {
    const transfer = new DataTransfer();
    list.forEach(([name, text]) => transfer.items.add(new File([Uint8Array.fromBase64(text)], name)));
    return transfer;
  }, list);
  await page.dispatchEvent("canvas", "drop", { dataTransfer });
}

function noteDeviceAndProgress() {
  const request = GPUAdapter.prototype.requestDevice;
  GPUAdapter.prototype.requestDevice = async function (descriptor) {
    return (globalThis.device = await request.call(this, descriptor));
  };
  globalThis.shares = [];
  const note = ({ target }) => target.localName === "progress" && globalThis.shares.push(target.value);
  new MutationObserver((changes) => changes.forEach(note)).observe(document, { subtree: true, attributeFilter: ["value"] });
}

test("the page loads in under 5 MB with progress, and says when it loses its device", async (context) => {
  const tab = await visit(context, "", {}, noteDeviceAndProgress);
  await tab.shows("runner");
  const pixels = await picture(tab, "page");
  assert.ok(red(pixels) > 0.002);
  // The sky, as `drapery render` draws it.
  [67, 73, 82].forEach((part, at) => assert.ok(Math.abs(pixels[4 * (60 * 800 + 790) + at] - part) < 4));
  context.diagnostic(`${tab.site.bytes} bytes before the first picture`);
  assert.ok(tab.site.bytes < 5e6, `${tab.site.bytes} bytes`);
  const { shares, limits } = await tab.page.evaluate(() => {
    const { maxComputeWorkgroupStorageSize: memory, maxStorageBuffersPerShaderStage: buffers, maxBufferSize: size } = device.limits;
    return { shares, limits: [memory, buffers, size, device.limits.maxComputeInvocationsPerWorkgroup] };
  });
  assert.ok(shares.some((share) => share > 0 && share < 1) && shares.includes(1));
  assert.deepEqual(limits, [16384, 8, 2 ** 28, 256]);

  await tab.page.evaluate(() => device.destroy());
  await tab.page.locator("#reload").waitFor();
  assert.match(await tab.message(), /lost its GPU device/);
});

test("a browser with no WebGPU or no adapter is told so", async (context) => {
  const cases = [
    [() => delete Navigator.prototype.gpu, /has no WebGPU.*Use a recent/],
    [() => (GPU.prototype.requestAdapter = async () => null), /finds no GPU; turn on hardware acceleration/],
  ];
  for (const [prepare, expected] of cases) {
    const tab = await visit(context, "", {}, prepare);
    await tab.page.locator("#reload").waitFor();
    assert.match(await tab.message(), expected);
    assert.deepEqual(tab.errors, []);
  }
});

test("each gallery scene opens and moves at WebGPU's default limits", async (context) => {
  for (const name of process.env.DRAPERY_SCENES?.split(" ") ?? GALLERY) {
    await context.test(name, async (context) => {
      const tab = await visit(context, `scene=${name}`);
      await tab.shows(name);
      const first = await picture(tab, name, SCENE_AREA);
      await until(tab, "its picture changes", async () => changed(first, await picture(tab, name, SCENE_AREA)) > 0.002);
      const state = await tab.shows(name);
      assert.ok(state.time > 0 && state.centres.flat().every(Number.isFinite));
    });
  }
});

test("a visitor picks a scene, drops files, drags the cloth, moves a control and saves", async (context) => {
  const tab = await visit(context, "scene=ribbon");
  const { mouse } = tab.page;
  await tab.shows("ribbon");
  await tab.click("gallery");
  await tab.click("banner");
  await tab.shows("banner");

  await drop(tab, { "curtain.toml": CURTAIN["curtain.toml"] });
  const { error } = await tab.until("it misses the mesh", (state) => /square\.obj.*together with/.test(state.error) && state.scene === "banner");
  await drop(tab, CURTAIN);
  const start = await tab.shows("curtain.toml", error);
  assert.equal(start.error, null);
  const [x, y] = await tab.onPage([(340 + start.size[0]) / 2 + 20, start.size[1] / 2 + 60]);
  await mouse.move(x, y);
  await mouse.down();
  await tab.until("it holds the cloth", (state) => state.drag?.startsWith("Vertex"));
  await mouse.move(x + 90, y - 150, { steps: 4 });
  await tab.until("the cloth follows", (state) => state.centres[0][1] > start.centres[0][1] + 0.05);
  await picture(tab, "dragged");
  await mouse.up();
  await tab.until("it falls back", (state) => !state.drag && state.centres[0][1] < start.centres[0][1] + 0.02);

  const density = (state) => Number(state.params.match(/density: ([\d.]+)/)[1]);
  const slider = await tab.control("density");
  await mouse.move(slider[0] - 30, slider[1]);
  await mouse.down();
  await mouse.move(slider[0] + 10, slider[1], { steps: 3 });
  const edited = await tab.until("the fabric is heavier", (state) => density(state) > 2 * density(start));
  await mouse.up();
  assert.deepEqual(edited.eye, start.eye);

  await drop(tab, { "square.obj": square(6) });
  await tab.until("it asks first", (state) => /unsaved edits/.test(state.question));
  await tab.click("no");
  const [download] = await Promise.all([tab.page.waitForEvent("download"), tab.page.click("#save")]);
  assert.equal(download.suggestedFilename(), "curtain.toml");
  assert.match(readFileSync(await download.path(), "utf8"), /meshes\/square\.obj[^]*density = /);

  const [chooser] = await Promise.all([tab.page.waitForEvent("filechooser"), tab.page.click("#open")]);
  await chooser.setFiles({ name: "plain mesh.OBJ", mimeType: "text/plain", buffer: Buffer.from(square(6)) });
  await tab.shows("plain mesh.OBJ");
});

async function plays(context, path) {
  const [tab, name] = [await visit(context, "scene=ribbon"), String(path).split("/").at(-1)];
  await tab.shows("ribbon");
  await drop(tab, { [name]: readFileSync(path) });
  const start = await tab.shows(name);
  assert.ok(start.clips[0] && start.cloths.length === 0);
  const first = await picture(tab, name, SCENE_AREA);
  await until(tab, "its picture changes", async () => changed(first, await picture(tab, name, SCENE_AREA)) > 0.002);
}

test("a dropped character plays its clip", (context) => plays(context, new URL("../../bevy/assets/runner.glb", import.meta.url)));

test("so does a real one", { skip: !process.env.DRAPERY_SAMPLES && "needs DRAPERY_SAMPLES" }, (context) =>
  plays(context, join(process.env.DRAPERY_SAMPLES, "characters/Fox.glb")));

test("on a phone, fingers grab, pinch and reach the controls", async (context) => {
  const phone = { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true };
  const tab = await visit(context, "scene=ribbon", phone);
  await tab.shows("ribbon");
  await drop(tab, CURTAIN);
  const start = await tab.shows("curtain.toml");
  assert.equal(await tab.page.evaluate(() => document.documentElement.scrollWidth), 360);
  const session = await tab.page.context().newCDPSession(tab.page);
  const touch = (type, ...points) => session.send("Input.dispatchTouchEvent", { type, touchPoints: points.map(([x, y], id) => ({ x, y, id })) });

  await touch("touchStart", [180, 360]);
  await tab.until("it holds the cloth", (state) => state.drag?.startsWith("Vertex"));
  await touch("touchMove", [240, 230]);
  await tab.until("the cloth follows", (state) => state.centres[0][1] > start.centres[0][1] + 0.05);
  await touch("touchEnd");
  await tab.until("it lets go", (state) => !state.drag);

  await touch("touchStart", [150, 120], [210, 120]);
  await touch("touchMove", [120, 120], [240, 120]);
  await touch("touchEnd");
  await tab.until("the camera is half as far", (state) => Math.abs(state.eye[2] - 1.5) < 0.05);

  const tap = async (name) => tab.page.touchscreen.tap(...(await tab.control(name)));
  await tap("controls");
  await tap("silk");
  await tab.until("it is silk", (state) => state.params.includes("density: 0.083"));
  await tap("pause");
  await tab.until("it is paused", (state) => state.paused && !state.drag);
  await picture(tab, "phone");
});

test("the benchmark gives a table to copy, and names a software driver as one", async (context) => {
  // The first `limits` counts, so this has those that a visitor gets.
  const tab = await visit(context, "scene=ribbon&limits=best", { permissions: ["clipboard-read", "clipboard-write"] });
  await tab.shows("ribbon");
  await tab.page.click("#benchmark");
  await until(tab, "it is over", async () => /Done|stopped/.test(await tab.page.textContent("#state")));
  await picture(tab, "benchmark");
  await tab.page.click("#copy");
  const text = await until(tab, "it is copied", () => tab.page.evaluate(() => navigator.clipboard.readText()));
  context.diagnostic(text);
  assert.match(text, /swiftshader.*software driver/i);
  for (const name of ["avatars", "dressed", "crowd", "sheet"]) {
    const [, particles, , , , wall, strain] = text.match(`\\| ${name} \\|(.*)`)[1].split("|").map(parseFloat);
    assert.ok(particles >= 2000 && wall > 0 && strain < 10, name);
  }
  await tab.page.click("#close");
  const { time } = await tab.shows("ribbon");
  await tab.until("the scene runs on", (state) => state.time > time);
});
