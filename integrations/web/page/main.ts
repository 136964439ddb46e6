/** Loads the viewer, gives it files, and says what went wrong if it cannot run. */

import { offerBenchmark } from "./benchmark.js";
import { button, find, messageOf } from "./dom.js";
import init, { Page } from "./generated/bindings.js";

/** Bytes. A module's memory ends at 4 GiB, and a file is held several times over as it is read. */
const LARGEST_DROP = 512 * 2 ** 20;

const [notice, bar] = [find("#notice", HTMLElement), find("progress", HTMLProgressElement)];
let hasFailed = false;

function tell(message: string, share?: number): void {
  if (hasFailed) return;
  find("#message", HTMLElement).textContent = message;
  if (share === undefined) bar.removeAttribute("value");
  else bar.value = share;
}

/** The first failure stays, since later ones follow from it. */
function fail(message: string): void {
  tell(message);
  [hasFailed, notice.hidden, bar.hidden, find("#reload", HTMLElement).hidden] = [true, false, true, false];
  for (const each of document.querySelectorAll<HTMLButtonElement>("header button")) each.disabled = true;
  find("dialog", HTMLDialogElement).close();
}

async function download(): Promise<Response> {
  const response = await fetch(new URL("generated/bindings_bg.wasm", import.meta.url));
  if (!response.ok || !response.body) throw new Error(`the server answered ${response.status} for its module`);
  let bytes = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      bytes += chunk.length;
      tell("Downloading the solver…", bytes / Number(bar.dataset.moduleBytes));
      controller.enqueue(chunk);
    },
  });
  // Not every host knows this type.
  return new Response(response.body.pipeThrough(counter), { headers: { "Content-Type": "application/wasm" } });
}

function offerFiles(page: Page): void {
  async function open(list: FileList | null | undefined): Promise<void> {
    const files = [...(list ?? [])];
    if (files.length === 0 || hasFailed) return;
    try {
      if (files.reduce((sum, file) => sum + file.size, 0) > LARGEST_DROP) throw new Error("they are over the limit of 512 MiB");
      const contents = await Promise.all(files.map(async (file) => new Uint8Array(await file.arrayBuffer())));
      page.open_files(files.map((file) => file.name), contents);
    } catch (error) {
      alert(`The files cannot be read: ${messageOf(error)}. Choose smaller files, and not their folder.`);
    }
  }
  const picker = find("#files", HTMLInputElement);
  button("open", () => picker.click());
  picker.addEventListener("change", () => void open(picker.files).then(() => (picker.value = "")));
  addEventListener("drop", (event) => void open(event.dataTransfer?.files));
  button("save", () => {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([page.export()], { type: "application/toml" }));
    link.download = (JSON.parse(page.trace()) as { save_as: string }).save_as;
    link.click();
    URL.revokeObjectURL(link.href);
  });
}

async function start(): Promise<void> {
  if (!navigator.gpu) {
    const fix = isSecureContext ? "Use a recent Chrome, Edge, Firefox or Safari." : "Open this page over https, or on localhost.";
    return fail(`This browser has no WebGPU here, and drapery runs on that. ${fix}`);
  }
  tell("Downloading the solver…", 0);
  await init({ module_or_path: download() });
  const query = new URLSearchParams(location.search);
  const page = await Page.open(query.get("limits") === "default");
  const device = page.device();
  const stop = (message: string): void => {
    page.suspend(true);
    fail(message);
  };
  void device.lost.then((loss) => stop(`The browser lost its GPU device, so the simulation has stopped. ${loss.message}`));
  device.addEventListener("uncapturederror", (event) => stop(`The GPU failed: ${event.error.message}`));

  const starting = "Starting the scene…";
  tell(starting);
  await page.show(find("canvas", HTMLCanvasElement), query.get("scene"), (share: number) => tell(starting, share));
  tell("Compiling shaders…");
  await new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));
  await device.queue.onSubmittedWorkDone();
  if (hasFailed) return;
  notice.hidden = true;
  offerFiles(page);
  offerBenchmark(page);
  Object.assign(globalThis, { drapery: { trace: (): unknown => JSON.parse(page.trace()) } });
}

// The browser would otherwise leave the page for a dropped file.
for (const kind of ["dragover", "drop"]) addEventListener(kind, (event) => event.preventDefault());
addEventListener("error", (event) => fail(`The viewer has failed: ${event.message}`));
button("reload", () => location.reload());
await start().catch((error: unknown) => fail(`The viewer cannot start: ${messageOf(error)}.`));
