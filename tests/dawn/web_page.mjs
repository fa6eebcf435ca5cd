// Opens the example page in headless Chromium. Usage: web_page.mjs FOLDER CHROMIUM
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { basename, extname, join } from "node:path";
import { chromium } from "playwright-core";

const types = new Map([[".html", "text/html"], [".mjs", "text/javascript"]]);
const server = createServer((request, response) => {
  const name = basename(request.url ?? "");
  readFile(join(process.argv[2], name)).then(
    (bytes) => response.writeHead(200, { "content-type": types.get(extname(name)) ?? "text/plain" }).end(bytes),
    () => response.writeHead(404).end(),
  );
});
await new Promise((resolve) => server.listen(0, "127.0.0.1", () => resolve(undefined)));
const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());

const args = ["--headless=new", "--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"];
const browser = await chromium.launch({ executablePath: process.argv[3], headless: false, args });
try {
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${port}/index.html`);
  const shown = await page.locator("#result:not(:empty)").textContent({ timeout: 120_000 });
  console.log(shown);
  if (!shown?.endsWith("The last is at (100000, 1, 2).")) process.exitCode = 1;
} finally {
  await browser.close();
  server.close();
}
