// Serves target/site on localhost, and visits it in Chromium with WebGPU in software.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const http = require("node:http");
const path = require("node:path");
const { chromium } = require("playwright-core");
const { PNG } = require("pngjs");

const TARGET = path.join(__dirname, "../../target");
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".bin": "application/octet-stream" };
const QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"];
const WEBGPU = ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader", "--enable-features=Vulkan", "--use-vulkan=swiftshader", "--use-angle=swiftshader"];
/** On two cores, a frame in software can take half a minute. */
const PATIENCE_MS = 240_000;

class Picture {
  constructor(bytes) {
    Object.assign(this, PNG.sync.read(bytes));
  }

  at(x, y) {
    const start = 4 * (Math.round(y) * this.width + Math.round(x));
    return [...this.data.subarray(start, start + 3)];
  }

  isPanel(x, y) {
    return this.at(x, y).join() === "22,25,32";
  }
}

/** Runs `visit` on a page at an address, and fails if the browser reported an error meanwhile. */
async function withPage({ address = "", before, ...options }, visit) {
  let served = 0;
  const server = http.createServer((request, response) => {
    const name = path.basename(request.url) || "index.html";
    const bytes = fs.readFileSync(path.join(TARGET, "site", name));
    served += bytes.length;
    response.writeHead(200, { "content-type": TYPES[path.extname(name)] }).end(bytes);
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: [...QUIET, ...WEBGPU] });
  try {
    const page = await browser.newPage({ viewport: { width: 800, height: 500 }, ...options });
    const errors = [];
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    if (before) await page.addInitScript(before);
    await page.goto(`http://127.0.0.1:${server.address().port}/#${address}`);

    const message = () => page.textContent("#message");
    /** Looks until `holds` is true of the picture. */
    async function see(name, holds) {
      for (const end = Date.now() + PATIENCE_MS; ; await page.waitForTimeout(300)) {
        assert.doesNotMatch(await message(), /stopped/);
        if (await page.isHidden("#cover")) {
          const picture = new Picture(await page.screenshot({ path: path.join(TARGET, "web-test", `${name}.png`) }));
          if (await holds(picture)) return picture;
        }
        assert.ok(Date.now() < end, `it never showed ${name}`);
      }
    }
    const keys = () => new URLSearchParams(new URL(page.url()).hash.slice(1));
    await visit({ page, see, keys, message, served: () => served });
    assert.deepEqual(errors, []);
  } finally {
    await browser.close();
    server.close();
  }
}

/** Runs in the page: keeps each device in `devices`, so that a test can lose one. */
function keepDevices() {
  const request = GPUAdapter.prototype.requestDevice;
  globalThis.devices = [];
  GPUAdapter.prototype.requestDevice = async function (...parts) {
    devices.push(await request.apply(this, parts));
    return devices.at(-1);
  };
}

/** Runs in the page: makes `pad` a standard gamepad that is plugged in. */
function plugInPad() {
  const buttons = Array.from({ length: 17 }, () => ({ pressed: false, value: 0 }));
  globalThis.pad = { id: "pad", index: 0, connected: true, mapping: "standard", axes: [0, 0, 0, 0], buttons, timestamp: 1 };
  navigator.getGamepads = () => [pad];
}

module.exports = { Picture, keepDevices, plugInPad, withPage };
