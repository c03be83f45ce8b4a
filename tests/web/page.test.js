// The page as a visitor meets it. Run it with tools/test-web.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const { test } = require("node:test");
const zlib = require("node:zlib");
const { Picture, keepDevices, plugInPad, withPage } = require("./visitor.js");

const CLIPBOARD = ["clipboard-read", "clipboard-write"];
/** The profiler's buttons, in a page 480 wide that shows no notice. */
const BUTTONS = { compare: 70, suite: 190, copy: 95, y: 476, row: 24 };

// The greatest eclipse of 8 April 2024 by NASA's Five Millennium Canon, from 3,000 km straight above.
const ABOVE_NAZAS = "at=25.29,-104.14&height=3000&aim=0,0,0&fov=30&exposure=0";
const GREATEST = `${ABOVE_NAZAS}&time=2024-04-08T18:17:20Z`;
/** The middle of the picture between the bars, and the pixels for 100 km of ground. */
const [X, Y, PER_100_KM] = [400, 260, 27];

const green = (picture, x, y) => picture.at(x, y)[1];
const hasError = (picture) => picture.at(795, 34).join() === "130,28,40";
const twoFrames = (page) => page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))));

/** The middle of the pixels that are about as dark as the darkest. */
function shadowIn(picture) {
  const pixels = [];
  for (let y = 60; y < picture.height - 60; y++) {
    for (let x = 20; x < picture.width - 20; x++) pixels.push([x, y, green(picture, x, y)]);
  }
  const least = pixels.reduce((least, pixel) => Math.min(least, pixel[2]), 255);
  const darkest = pixels.filter((pixel) => pixel[2] <= least + 2);
  return [0, 1].map((axis) => darkest.reduce((sum, pixel) => sum + pixel[axis], 0) / darkest.length);
}

function showsTotality(picture, x, y) {
  const [foundX, foundY] = shadowIn(picture);
  return Math.hypot(foundX - x, foundY - y) < 0.3 * PER_100_KM && green(picture, x + 350, y) > green(picture, x, y) + 25;
}

test("a link opens on its moment, with the Moon's shadow where it was, and the keys open their panels", () =>
  withPage({ address: GREATEST }, async ({ page, see, keys, served }) => {
    await see("totality", (picture) => showsTotality(picture, X, Y));
    assert.ok(served() < 12e6, `${served()} bytes`);

    await page.mouse.click(80, 12);
    await see("view-menu", (picture) => picture.at(380, 250).join() === picture.at(300, 180).join());
    const downloading = page.waitForEvent("download");
    await page.mouse.click(100, 275);
    const saved = new Picture(fs.readFileSync(await (await downloading).path()));
    assert.ok(showsTotality(saved, saved.width / 2, saved.height / 2));

    await page.keyboard.press("v");
    await see("slices", (picture) => picture.isPanel(796, 200) && !picture.isPanel(3, 200));
    await page.keyboard.press("p");
    await see("profiler", (picture) => picture.isPanel(796, 200) && picture.isPanel(3, 200));
    await page.keyboard.press("v");
    await page.keyboard.press("p");
    await see("closed", (picture) => !picture.isPanel(796, 200) && !picture.isPanel(3, 200));

    await page.evaluate((address) => (location.hash = address), `${ABOVE_NAZAS}&time=2024-04-07T18:17:20Z`);
    await see("day-before", (picture) => green(picture, X, Y) > 80);
    await page.keyboard.press("]");
    await see("tour", () => keys().get("view") === "total-2024");
  }));

test("fingers take the tour, find an eclipse, type a date, look and close in", () =>
  withPage({ address: "target=Sun&eye=0,-9000000,0&time=2024-04-08", hasTouch: true }, async ({ page, see, keys }) => {
    const session = await page.context().newCDPSession(page);
    async function gesture(...steps) {
      for (const [number, fingers] of [...steps, []].entries()) {
        const type = number === 0 ? "touchStart" : fingers.length ? "touchMove" : "touchEnd";
        await session.send("Input.dispatchTouchEvent", { type, touchPoints: fingers.map(([x, y], id) => ({ x, y, id })) });
        // A finger that rests through a slow frame would count as a long press.
        if (number > 0) await twoFrames(page);
      }
    }
    async function tap(x, y, name, holds) {
      await page.touchscreen.tap(x, y);
      await see(name, holds);
    }
    await see("touch", (picture) => green(picture, X, Y) > 100);
    await gesture(...[20, 30, 45, 60, 60].map((half) => [[X - half, Y], [X + half, Y]]));
    await see("pinched", () => Math.hypot(...keys().get("eye").split(",")) < 7e6);
    const aim = keys().get("aim");
    await see("dragged", async () => {
      // On a busy machine even the first frame of a drag can last as long as a long press.
      await gesture(...[0, 30, 60, 90].map((step) => [[X + step, Y]]));
      return keys().get("aim") !== aim;
    });

    page.once("dialog", (dialog) => dialog.accept("2027-01-01 00:00"));
    await tap(390, 488, "typed", () => keys().get("time").startsWith("2027-01-01"));
    await tap(218, 12, "finder", (picture) => picture.isPanel(3, 200));
    await tap(28, 236, "found", (picture) => [...Array(100).keys()].some((x) => green(picture, 20 + x, 290) > 90));
    await tap(100, 296, "attended", () => keys().get("time").startsWith("2027-02-06"));
    await tap(29, 12, "tour-menu", (picture) => !picture.isPanel(250, 130));
    await tap(100, 40, "toured", () => keys().get("view") === "total-2024");
  }));

test("text from the address stays text", () =>
  withPage({ address: `view=${encodeURIComponent("<img src=x onerror=alert(1)>")}` }, async ({ page, see, keys }) => {
    await see("bad-address", hasError);
    assert.equal(await page.locator("img").count(), 0);
    assert.match(keys().get("view"), /^<img/);
  }));

test("a browser without WebGPU is told so, before it loads the program", () =>
  withPage({ before: () => delete Navigator.prototype.gpu }, async ({ page, message, served }) => {
    await page.waitForSelector("progress", { state: "hidden" });
    await page.screenshot({ path: "target/web-test/no-webgpu.png" });
    assert.match(await message(), /offers no WebGPU/);
    assert.ok(served() < 1e6);
  }));

/** Of the middle of a picture 480 by 360. Stars alone light less than a hundredth so brightly. */
function litShare(picture) {
  let lit = 0;
  for (let y = 100; y < 260; y++) for (let x = 0; x < 480; x++) lit += green(picture, x, y) > 60;
  return lit / (160 * 480);
}

// A browser's WGSL compiler is stricter than naga. These views take in air, rings, lamps, near casters and instances.
test("each kind of scene draws", () =>
  withPage({ viewport: { width: 480, height: 360 } }, async ({ page, see, keys }) => {
    for (const view of ["totality", "saturn-solstice", "floodlight", "selene-lander", "hermes-fleet", "sail"]) {
      // A time stops the clock. The fleet would be in the dark before its shaders are compiled.
      const time = view === "hermes-fleet" ? "&time=2024-04-08T18:42:38Z" : "";
      await page.evaluate((address) => (location.hash = address), `view=${view}${time}`);
      await see(view, () => keys().get("view") === view && keys().has("time"));
      await twoFrames(page);
      await see(view, (picture) => litShare(picture) > 0.02);
    }
  }));

const SCENE = fs.readFileSync(`${__dirname}/../scenes/basic/total.toml`, "utf8");
const sceneIn = (keys) => zlib.inflateRawSync(Buffer.from(keys.get("scene") ?? "AwA", "base64url")).toString();
const linkTo = (text) => `scene=${zlib.deflateRawSync(text).toString("base64url")}`;
const isLit = (picture) => [300, 400, 500].some((x) => green(picture, x, Y) > 40);

/** Drops files on the page. Each is a name and its text. */
const drop = (page, files) =>
  page.evaluate((files) => {
    const dataTransfer = new DataTransfer();
    for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
    document.querySelector("canvas").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
  }, files);

test("a scene comes by link, is edited, loses its device, and gives way to dropped files", () =>
  withPage({ address: `${linkTo(SCENE)}&time=%2B0`, before: keepDevices, permissions: CLIPBOARD }, async ({ page, see, keys }) => {
    await see("linked", (picture) => isLit(picture) && keys().get("view") === "globe");
    await page.keyboard.press("F2");
    await see("editor", (picture) => picture.isPanel(3, 200));
    await page.mouse.click(200, 300);
    await twoFrames(page);
    await page.keyboard.press("Control+End");
    await twoFrames(page);
    await page.evaluate(() => navigator.clipboard.writeText("<img src=x>"));
    await page.keyboard.press("Control+v");
    await see("mistake", (picture) => sceneIn(keys()) === `${SCENE}<img src=x>` && hasError(picture));
    assert.equal(await page.locator("img").count(), 0);
    await page.keyboard.press("Home");
    await page.keyboard.type("#");
    await see("mended", (picture) => sceneIn(keys()) === `${SCENE}#<img src=x>` && !hasError(picture));
    await page.keyboard.press("F2");
    await see("edited", (picture) => !picture.isPanel(3, 200));

    await page.evaluate(() => devices[0].destroy());
    await page.mouse.move(300, 300);
    await page.waitForFunction(() => devices.length === 2);
    await see("recovered", (picture) => isLit(picture) && !picture.isPanel(3, 200));

    const downloading = page.waitForEvent("download");
    const hull = fs.readFileSync(`${__dirname}/../scenes/basic/hull.obj`, "utf8");
    const ship = "[[body]]\nname = 'Mine'\nmesh = 'models/hull.obj'\nposition_km = [1e5, 1e5, 0]\n";
    await drop(page, [["Hull.obj", hull], ["mine.toml", `${SCENE}${ship}`.replace("[[view]]", "[[view]]\nname = 'mine'\ntarget = 'Mine'\n[[view]]")]]);
    await see("dropped-scene", (picture) => isLit(picture) && keys().get("view") === "mine");
    assert.match(fs.readFileSync(await (await downloading).path(), "utf8"), /#<img src=x>$/);
    await drop(page, [["plate.gltf", fs.readFileSync(`${__dirname}/../scenes/meshes/node-weights.gltf`, "utf8")]]);
    await see("dropped-model", (picture) => isLit(picture) && /mesh = "plate.gltf"/.test(sceneIn(keys())));
  }));

test("the benchmarks run, and their tables can be copied", () =>
  withPage({ address: `${linkTo(SCENE)}&time=%2B0`, viewport: { width: 480, height: 680 }, permissions: CLIPBOARD }, async ({ page, see }) => {
    await see("small", () => true);
    await page.keyboard.press("p");
    await see("small-profiler", (picture) => picture.isPanel(3, 300));
    for (const [x, y, row] of [[BUTTONS.compare, BUTTONS.y, /\| atlas \| [\d.]+ \| -?[\d.]+ \| 0\.00\d \|/], [BUTTONS.suite, BUTTONS.y, /\| 1 shadow, filling the picture \| \d+×\d+ \| [\d.]+ \|/]]) {
      await page.mouse.click(24, 58);
      await see("no-notice", (picture) => !picture.isPanel(476, 70));
      await page.mouse.click(x, y);
      await see("measured", async () => {
        await page.mouse.click(BUTTONS.copy, y + BUTTONS.row * (x === BUTTONS.suite ? 2 : 1));
        return row.test(await page.evaluate(() => navigator.clipboard.readText()));
      });
    }
  }));

const DART = `[[body]]
name = "Dart"
parent = "Earth"
mesh = "builtin:dart.obj"
position_km = [20000, 0, 0]
[[view]]
name = "dart"
target = "Dart"
`;

test("a gamepad takes the helm", () =>
  withPage({ address: linkTo(SCENE.replace("[[view]]", `${DART}[[view]]`)), before: plugInPad }, async ({ page, see }) => {
    await see("no-helm", (picture) => !picture.isPanel(796, 450));
    await page.evaluate(() => (pad.buttons[9] = { pressed: true, value: 1 }));
    await see("helm", (picture) => picture.isPanel(796, 450));
  }));
