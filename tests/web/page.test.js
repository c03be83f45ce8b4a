// The page as a visitor meets it. Run it with tools/test-web.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const { test } = require("node:test");
const { Picture, withPage } = require("./visitor.js");

// The greatest eclipse of 8 April 2024 by NASA's Five Millennium Canon, from 3,000 km straight above.
const ABOVE_NAZAS = "at=25.29,-104.14&height=3000&aim=0,0,0&fov=30&exposure=0";
const GREATEST = `${ABOVE_NAZAS}&time=2024-04-08T18:17:20Z`;
/** The middle of the picture between the bars, and the pixels for 100 km of ground. */
const [X, Y, PER_100_KM] = [400, 260, 27];

const green = (picture, x, y) => picture.at(x, y)[1];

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
    assert.ok(served() < 10e6, `${served()} bytes`);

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
        if (number > 0) await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))));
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
    await see("bad-address", (picture) => picture.isPanel(790, 56));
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

// A browser's WGSL compiler is stricter than naga. These views take in air, rings, lamps, near casters and instances.
test("each kind of scene draws", () =>
  withPage({ viewport: { width: 480, height: 360 } }, async ({ page, see, keys }) => {
    for (const view of ["totality", "saturn-solstice", "floodlight", "selene-lander", "hermes-fleet", "sail"]) {
      await page.evaluate((view) => (location.hash = `view=${view}`), view);
      await see(view, () => keys().get("view") === view && keys().has("time"));
      await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))));
      await see(view, (picture) => [120, 180, 240, 300, 360].some((x) => [130, 170, 210].some((y) => green(picture, x, y) > 20)));
    }
  }));
