// Loads the program, and gives it what `src/app/platform/browser.rs` asks of the page.

import start from "./antumbra.js";

// `tools/web` writes in the size, which not every server tells.
const BYTES = Number("%BYTES%");
const NO_WEBGPU = "This browser offers no WebGPU, which antumbra draws with. Try a current Chrome, Edge, Firefox or " +
  "Safari, with graphics acceleration switched on.";

const [canvas, cover, message, progress] = ["canvas", "#cover", "#message", "progress"].map((name) => document.querySelector(name));
/** As `LARGEST_FILE` in `src/io/asset.rs`. */
const LARGEST_FILE = 256 * 2 ** 20;
/** @type {{ name: string, bytes: Uint8Array }[]} */
const files = [];
let [failed, unsaved, pasted] = [false, false, undefined];

/** Hands files to the program, all at once, so that a scene finds those that came with it. @param {File[]} chosen */
async function receive(chosen) {
  const large = chosen.find((file) => file.size > LARGEST_FILE);
  if (large) return alert(`${large.name} is larger than the limit of 256 MiB.`);
  const read = async (file) => ({ name: file.name, bytes: new Uint8Array(await file.arrayBuffer()) });
  files.push(...(await Promise.all(chosen.map(read))));
}

/** The files in a dropped file or folder. @param {FileSystemEntry} entry @returns {Promise<File[]>} */
async function filesIn(entry) {
  if (entry.isFile) return [await new Promise((resolve, reject) => entry.file(resolve, reject))];
  const [reader, found] = [entry.createReader(), []];
  for (let more; (more = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length; ) {
    found.push(...(await Promise.all(more.map(filesIn))).flat());
  }
  return found;
}

addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
  const found = items.map((item) => (item.webkitGetAsEntry()?.isDirectory ? filesIn(item.webkitGetAsEntry()) : [item.getAsFile()]));
  Promise.all(found).then((all) => receive(all.flat())).catch((error) => alert(`That could not be read: ${error.message}`));
});
// The canvas would swallow the keys, and the browser would then not paste.
addEventListener("keydown", (event) => (event.ctrlKey || event.metaKey) && event.key === "v" && event.stopPropagation(), true);
addEventListener("paste", (event) => (pasted = event.clipboardData.getData("text")));
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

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
  chooseFiles() {
    const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
    input.onchange = () => receive([...input.files]);
    input.click();
  },
  nextFile: () => files[0]?.name,
  takeBytes: () => files.shift().bytes,
  takePasted: () => ([pasted, pasted = undefined])[0],
  /** @param {string} text */
  copy: (text) => navigator.clipboard.writeText(text).catch(() => prompt("Copy this:", text)),
  /** @param {boolean} now */
  setUnsaved: (now) => (unsaved = now),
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
