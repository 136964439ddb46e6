// The npm package, packed and installed in an empty folder.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";

import { built, changed, openTab, picture, red, serve, until } from "./browser.js";

const own = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const project = mkdtempSync(join(tmpdir(), "drapery-"));
after(() => rmSync(project, { recursive: true }));
const run = (command, ...words) => execFileSync(command, words, { cwd: project, encoding: "utf8" });
const versions = JSON.parse(readFileSync(own("package.json"))).devDependencies;
writeFileSync(join(project, "package.json"), '{ "type": "module" }');
const tarball = join(built, readdirSync(built).find((name) => name.endsWith(".tgz")));
run("npm", "install", "--no-audit", "--no-fund", tarball, `three@${versions.three}`);
const example = readFileSync(join(project, "node_modules/drapery/README.md"), "utf8").match(/```js\n([^]*?)```/)[1];

async function visit(context, script) {
  const imports = JSON.stringify({ imports: { drapery: "./node_modules/drapery/index.js" } });
  const html = `<link rel="icon" href="data:,"><script type="importmap">${imports}</script><script type="module">${script}</script>`;
  writeFileSync(join(project, "index.html"), html);
  const [site, tab] = [await serve(context, project), await openTab(context)];
  await tab.page.goto(site.url);
  return tab;
}

/** Runs a function in the browser, on a new solver. It is also given a level sheet of 0.8 m, with 5 vertices on a side. */
async function withSolver(context, act) {
  const tab = await visit(context, `
    import * as drapery from "drapery";
    const positions = Float32Array.from({ length: 75 }, (_, at) => [(at / 3) % 5, 2, Math.floor(at / 15)][at % 3] * 0.2 - 0.4);
    const indices = [...Array(19).keys()].filter((at) => at % 5 < 4).flatMap((at) => [at, at + 5, at + 1, at + 1, at + 5, at + 6]);
    const moved = (x, y, z) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, y, z, 1];
    const solver = await drapery.Solver.create();
    const middle = async (cloth, frames) => {
      for (let frame = 0; frame < frames; frame++) solver.step(1 / 60);
      return [...(await cloth.readPositions()).slice(36, 39)];
    };
    console.log(JSON.stringify(await (${act})({ drapery, solver, sheet: { positions, indices }, moved, middle })));`);
  return JSON.parse(await until(tab, "it has run", () => tab.log[0]));
}

function assertNear(values, expected, tolerance) {
  assert.ok(values.length === expected.length && values.every((value, at) => Math.abs(value - expected[at]) < tolerance), `${values}`);
}

test("the README's example runs", async (context) => {
  const tab = await visit(context, example);
  assert.equal(await until(tab, "it prints", () => tab.log[0]), "The middle rests at 0.30 m");
});

test("its types take the README's example, and refuse a wrong fabric", () => {
  const check = (source) => {
    writeFileSync(join(project, "main.ts"), source);
    run(own("node_modules/.bin/tsc"), "--noEmit", "--strict", "--module", "nodenext", "--target", "es2022", "main.ts");
  };
  check(example);
  assert.throws(() => check(example.replace('"silk"', '"slik"')), (error) => error.stdout.includes("slik"));
});

test("three.js draws the solver's buffer", async (context) => {
  const [site, tab] = [await serve(context, project), await openTab(context)];
  await tab.page.goto(`${site.url}/node_modules/drapery/examples/three.html`);
  const first = await until(tab, "it draws the flag", () => picture(tab, "three").then((pixels) => red(pixels) > 0.03 && pixels));
  await until(tab, "the flag flies", async () => changed(first, await picture(tab, "three")) > 0.02);
});

test("cloth falls by gravity, and its buffer is the same one while others come and go", async (context) => {
  const { fallen, isSame, fromBuffer, fromArray } = await withSolver(context, async ({ drapery, solver, sheet, middle }) => {
    solver.setEnvironment({ airDensity: 0, gravity: [0, -2, 0] });
    const cloth = solver.addCloth(sheet);
    const buffer = cloth.vertexBuffer;
    const others = Array.from({ length: 40 }, () => solver.addCloth(sheet));
    await middle(cloth, 10);
    others.forEach((other) => other.remove());
    const fallen = await middle(cloth, 20);
    const size = cloth.vertexCount * drapery.VERTEX_LAYOUT.stride;
    const copy = solver.device.createBuffer({ size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
    const encoder = solver.device.createCommandEncoder();
    encoder.copyBufferToBuffer(buffer, copy);
    solver.device.queue.submit([encoder.finish()]);
    await copy.mapAsync(GPUMapMode.READ);
    const [fromBuffer, fromArray] = [[...new Float32Array(copy.getMappedRange())], [...(await cloth.readVertices())]];
    return { fallen, isSame: buffer instanceof GPUBuffer && cloth.vertexBuffer === buffer, fromBuffer, fromArray };
  });
  assertNear(fallen, [0, -0.25, 0], 0.01);
  assert.ok(isSame && fromArray.length === 250);
  assert.deepEqual(fromBuffer, fromArray);
  assertNear(fromArray.slice(3, 6), [0, 1, 0], 1e-3);
});

test("every kind of collider holds cloth up, follows its matrix or its skeleton, and can be removed", async (context) => {
  const heights = await withSolver(context, async ({ solver, sheet, moved, middle }) => {
    const skeleton = solver.addSkeleton(moved(0, 0, 0));
    const skin = { skeleton, joints: new Uint8Array(100), weights: Array.from({ length: 100 }, (_, at) => Number(at % 4 === 0)) };
    const floor = { shape: "mesh", ...sheet, positions: sheet.positions.map((part) => 3 * part) };
    const cloth = solver.addCloth({ ...sheet, matrix: moved(0, 0.02, 0) });
    const heights = [];
    for (const options of [
      { shape: "sphere", center: [0, -3, 0], radius: 3 },
      { shape: "capsule", a: [-1, -3, 0], b: [1, -3, 0], radius: 3 },
      { shape: "box", center: [0, -1, 0], size: [2, 2, 2] },
      { shape: "plane" },
      floor,
      { ...floor, skin },
    ]) {
      const collider = solver.addCollider(options);
      cloth.reset();
      const resting = await middle(cloth, 15);
      if (options.skin) skeleton.setJoints(moved(0, -0.05, 0));
      else collider.setMatrix(moved(0, -0.05, 0));
      const lowered = await middle(cloth, 25);
      collider.remove();
      heights.push([resting[1], lowered[1], Number((await middle(cloth, 20))[1] < -0.2)]);
    }
    skeleton.remove();
    return heights;
  });
  assert.equal(heights.length, 6);
  heights.forEach((own) => assertNear(own, [0.004, -0.046, 1], 0.006));
});

test("pins follow the matrix, the skeleton and their targets", async (context) => {
  const places = await withSolver(context, async ({ solver, sheet, moved, middle }) => {
    const skeleton = solver.addSkeleton(moved(0, 0, 0));
    const skin = { skeleton, joints: new Uint16Array(100), weights: new Float32Array(100).fill(0.25) };
    const cloth = solver.addCloth({ ...sheet, skin });
    cloth.setPins([12]);
    cloth.setMatrix(moved(0.1, 0, 0));
    skeleton.setJoints(moved(0, 0.2, 0));
    const posed = await middle(cloth, 2);
    cloth.setPinTarget(12, [0, 0, 0.3]);
    const led = await middle(cloth, 2);
    cloth.setPinTarget(12, null);
    cloth.teleport(moved(3, 0, 0));
    return [...posed, ...led, ...(await middle(cloth, 2))];
  });
  assertNear(places, [0.1, 0.2, 0, 0, 0, 0.3, 3, 0.2, 0], 1e-4);
});

test("a proxy that subdivides a cloth gives it more vertices and triangles", async (context) => {
  const [vertices, floats, bytes, highest] = await withSolver(context, async ({ solver, sheet }) => {
    const cloth = solver.addCloth({ ...sheet, proxy: 300 });
    return [cloth.vertexCount, (await cloth.readPositions()).length, cloth.vertexBuffer.size, Math.max(...cloth.indices)];
  });
  assert.ok(vertices > 50);
  assert.deepEqual([floats, bytes, highest], [3 * vertices, 40 * vertices, vertices - 1]);
});

test("each parameter in the types is one that the solver knows", async (context) => {
  const types = readFileSync(join(project, "node_modules/drapery/options.d.ts"), "utf8");
  const keysOf = (name) => [...types.match(`interface ${name} \\{([^}]*)`)[1].matchAll(/(\w+)\?:/g)].map((found) => found[1]);
  const changes = [...keysOf("ClothParams").map((key) => ({ [key]: "?" })), ...keysOf("Fabric").map((key) => ({ fabric: { [key]: "?" } }))];
  const fabrics = types.match(/type FabricName =([^;]*)/)[1].match(/[\w-]+/g);
  const messages = await withSolver(context, `({ solver, sheet }) => {
    const cloth = solver.addCloth(sheet);
    ${JSON.stringify(fabrics)}.forEach((fabric) => cloth.setParams({ fabric }));
    return ${JSON.stringify(changes)}.map((change) => { try { cloth.setParams(change); } catch (error) { return error.message; } });
  }`);
  assert.ok(messages.length > 15 && fabrics.length === 10);
  messages.forEach((message) => assert.match(message, /must be/));
});

test("a mistake throws an error that names it, and the solver goes on", async (context) => {
  const { told, height } = await withSolver(context, async ({ drapery, solver, sheet, moved, middle }) => {
    const [cloth, gone, other] = [solver.addCloth(sheet), solver.addCloth(sheet), await drapery.Solver.create()];
    const foreign = other.addCloth(sheet);
    gone.remove();
    other.destroy();
    const detached = new Uint32Array(1);
    detached.buffer.transfer();
    const mistakes = {
      "not detached": () => cloth.setPins(detached),
      "`cloth` must be an object": () => solver.addCloth(),
      "`cloth.positions` must be a typed array": () => solver.addCloth({ ...sheet, positions: [[0, 0, 0]] }),
      "`cloth.pins` must be a typed array": () => solver.addCloth({ ...sheet, pins: new BigInt64Array(1) }),
      "no multiple of 3": () => solver.addCloth({ ...sheet, indices: [0, 1] }),
      "`cloth.indices` has -1": () => solver.addCloth({ ...sheet, indices: [0, 1, -1] }),
      "99": () => solver.addCloth({ ...sheet, indices: [0, 1, 99] }),
      "NaN": () => solver.addCloth({ ...sheet, positions: sheet.positions.with(4, NaN) }),
      "`cloth.pin` is not a field": () => solver.addCloth({ ...sheet, pin: [0] }),
      "`skin.skeleton` must come": () => solver.addCloth({ ...sheet, skin: { skeleton: 1 } }),
      "`params.dampng`": () => cloth.setParams({ gravityScale: 0, dampng: 1 }),
      "density is -1": () => cloth.setParams({ fabric: { density: -1 } }),
      "scales its axes unequally": () => cloth.setMatrix(moved(0, 0, 0).with(0, 2)),
      "`matrix` must be 16 numbers": () => cloth.setMatrix([1, 2, 3]),
      "`collider.radius` must be a number": () => solver.addCollider({ shape: "sphere" }),
      "`collider.shape` must be sphere": () => solver.addCollider({ shape: "cone" }),
      "`environment.wind`": () => solver.setEnvironment({ wind: 3 }),
      "`seconds` must be a number": () => solver.step(),
      "is -1": () => solver.step(-1),
      "cloth was removed": () => gone.readVertices(),
      "`other` must come": () => cloth.setCollides(foreign),
      "solver was destroyed": () => foreign.reset(),
    };
    const told = [];
    for (const [words, mistake] of Object.entries(mistakes)) {
      told.push([words, await Promise.try(mistake).then(() => "no error", (error) => error instanceof Error && error.message)]);
    }
    return { told, height: (await middle(cloth, 20))[1] };
  });
  told.forEach(([words, message]) => assert.ok(message.includes(words), `${words}: ${message}`));
  assert.ok(height < -0.1);
});
