import { readFileSync } from "node:fs";

const modules = new Map<string, WebAssembly.Module>();

/** The exports of the kernel built from `assembly/NAME.ts`, working on the given memory. */
export function loadKernel<Exports>(name: string, memory: WebAssembly.Memory): Exports {
  const module = modules.get(name) ?? new WebAssembly.Module(readFileSync(new URL(`${name}.wasm`, import.meta.url)));
  modules.set(name, module);
  return new WebAssembly.Instance(module, { env: { memory } }).exports as Exports;
}
