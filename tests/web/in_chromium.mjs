// Serves this folder to headless Chromium, which runs the cases, the manual's code and the example.
// Usage: in_chromium.mjs CHROMIUM PNG
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join, normalize } from "node:path";
import { chromium } from "playwright-core";

const types = { ".html": "text/html", ".js": "text/javascript", ".mjs": "text/javascript" };
const blank = `<script type="importmap">{"imports": {"weft-gpu": "./node_modules/weft-gpu/dist/index.js"}}</script>`;
const server = createServer(async (request, response) => {
  const path = normalize(new URL(request.url, "http://localhost").pathname);
  const bytes = path === "/" ? blank : await readFile(join(".", path)).catch(() => "");
  response.writeHead(200, { "content-type": types[extname(path)] ?? "text/html" }).end(bytes);
});
await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
const site = `http://127.0.0.1:${server.address().port}`;

const args = ["--headless=new", "--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"];
args.push("--enable-features=Vulkan", "--use-vulkan=swiftshader", "--use-angle=swiftshader");
const browser = await chromium.launch({ executablePath: process.argv[2], headless: false, args });
try {
  const page = await browser.newPage({ viewport: { width: 960, height: 630 } });
  page.on("console", (message) => {
    console.log(message.text());
    if (message.type() === "error") process.exitCode = 1;
  });
  await page.goto(site);
  if (await page.evaluate(async () => (await import("./cases.mjs")).runCases(navigator.gpu, ["plain", "subgroups"])))
    process.exitCode = 1;

  const printed = await page.evaluate(async () => {
    const lines = [];
    console.log = (array) => lines.push(`[${array.join(", ")}]`);
    await import("./dist/manual.js");
    return lines;
  });
  assert.deepEqual(printed, (await readFile("manual.ts", "utf8")).match(/(?<=console\.log.*\/\/ ).*/g));

  await page.goto(`${site}/index.html?count=40000`);
  const caption = await page.locator("output:not(:empty)").textContent({ timeout: 300_000 });
  const picture = await page.screenshot({ path: process.argv[3], timeout: 120_000 });
  console.log(caption, `The picture has ${picture.length} bytes.`);
  // A blank canvas would compress to a few kilobytes.
  if (!/^[34]\d{4} of 40000 particles/.test(caption) || picture.length < 100_000) process.exitCode = 1;
} finally {
  await browser.close();
  server.close();
}
