// Loads the program, and gives it what `src/app/platform/browser.rs` asks of the page.

import start from "./antumbra.js";

// `tools/web` writes in the size, which not every server tells.
const BYTES = Number("%BYTES%");
const NO_WEBGPU = "This browser offers no WebGPU, which antumbra draws with. Try a current Chrome, Edge, Firefox or " +
  "Safari, with graphics acceleration switched on.";

const [canvas, cover, message, progress] = ["canvas", "#cover", "#message", "progress"].map((name) => document.querySelector(name));
let failed = false;

/** @param {string} text */
function refuse(text) {
  if (failed) return;
  failed = true;
  message.textContent = text;
  [cover.hidden, progress.hidden] = [false, true];
}

globalThis.page = {
  canvas: () => canvas,
  address: () => location.hash.slice(1),
  /** @param {string} text */
  setAddress(text) {
    if (text !== page.address()) history.replaceState(null, "", `#${text}`);
  },
  /** @param {string} name @param {Uint8Array} bytes */
  download(name, bytes) {
    const href = URL.createObjectURL(new Blob([bytes]));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  },
  drawn() {
    if (cover.hidden || failed) return;
    cover.hidden = true;
    canvas.focus();
  },
  /** @param {string} cause */
  fail: (cause) => refuse(`antumbra stopped: ${cause}. Reload the page to go on from the same moment.`),
  /** @param {string} label @param {string} text */
  ask: (label, text) => prompt(label, text) ?? undefined,
};

async function load() {
  if (!isSecureContext) return refuse("Browsers offer WebGPU only to pages from https or localhost. This one is from neither.");
  if (!(await navigator.gpu?.requestAdapter())) return refuse(NO_WEBGPU);
  const response = await fetch(new URL("antumbra.bin", import.meta.url));
  if (!response.ok) throw new Error(`the program could not be fetched (${response.status})`);
  let loaded = 0;
  const counter = new TransformStream({
    transform(chunk, stream) {
      loaded += chunk.length;
      progress.value = loaded / BYTES;
      message.textContent = `Loading ${(loaded / 1e6).toFixed(1)} of ${(BYTES / 1e6).toFixed(1)} MB`;
      stream.enqueue(chunk);
    },
  });
  const program = await new Response(response.body.pipeThrough(counter).pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  message.textContent = "Drawing the first picture…";
  progress.removeAttribute("value");
  await start({ module_or_path: program });
}

load().catch((error) => page.fail(error.message));
