/** The element that a selector finds, as the kind that it must be. */
export function find<T extends Element>(selector: string, kind: new () => T): T {
  const element = document.querySelector(selector);
  if (!(element instanceof kind)) throw new Error(`the page has no ${selector}`);
  return element;
}

export function button(id: string, act: () => unknown): void {
  const element = find(`#${id}`, HTMLButtonElement);
  element.addEventListener("click", act);
  element.disabled = false;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
