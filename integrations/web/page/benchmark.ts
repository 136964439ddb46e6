/** The benchmark's dialog. */

import { button, find, messageOf } from "./dom.js";
import type { Page } from "./generated/bindings.js";

function describe({ vendor, architecture, description, isFallbackAdapter }: GPUAdapterInfo): string {
  const name = [vendor, architecture, description].filter(Boolean).join(" ") || "An unnamed adapter";
  return isFallbackAdapter ? `${name}: a software driver, so these are not a GPU's times` : name;
}

function markdown(title: string, [heading = [], ...rows]: string[][]): string {
  const lines = [heading, heading.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`);
  return [title, "", ...lines, ""].join("\n");
}

export function offerBenchmark(page: Page): void {
  const [dialog, table, state] = [find("dialog", HTMLDialogElement), find("table", HTMLTableElement), find("#state", HTMLElement)];
  const adapter = describe(page.device().adapterInfo);
  find("#adapter", HTMLElement).textContent = adapter;
  let rows: string[][] = [];
  let isRunning = false;

  function addRow(cells: string[]): boolean {
    const row = table.insertRow();
    for (const text of cells) row.appendChild(document.createElement(rows.length ? "td" : "th")).textContent = text;
    rows.push(cells);
    return dialog.open;
  }

  button("benchmark", async () => {
    dialog.showModal();
    if (isRunning) return;
    [rows, isRunning, state.textContent] = [[], true, "Measuring…"];
    table.replaceChildren();
    page.suspend(true);
    state.textContent = await page.benchmark(addRow).then(
      () => "Done. Times are medians for one frame, with no drawing. Each case grows until a frame takes over 8 ms.",
      (error: unknown) => `It stopped: ${messageOf(error)}`,
    );
    page.suspend(false);
    isRunning = false;
  });
  button("copy", async () => {
    await navigator.clipboard.writeText(markdown(`${adapter}\n${navigator.userAgent}`, rows)).catch(() => {
      getSelection()?.selectAllChildren(table);
      state.textContent = "The browser refused to copy. The table is selected, so that you can.";
    });
  });
}
