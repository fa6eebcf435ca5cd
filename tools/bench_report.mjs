// Prints a Markdown table of weft-bench beside weft-bench-cub, and draws the chart of docs/performance.md.
// Usage: node bench_report.mjs WEFT.json CUB.json CHART.svg
import { readFileSync, writeFileSync } from "node:fs";

/**
 * @param {string} path What --benchmark_out wrote.
 * @returns {{adapter: string, times: Map<string, number>}} Microseconds by name.
 */
function readRun(path) {
  const { context, benchmarks } = JSON.parse(readFileSync(path, "utf8"));
  const good = benchmarks.filter((run) => !run.error_occurred);
  return { adapter: context.adapter, times: new Map(good.map((run) => [run.name.split("/iterations")[0], run.real_time])) };
}

/** @type {(text: string) => string} */
const escaped = (text) => text.replace(/[<>&]/g, (c) => `&#${c.charCodeAt(0)};`);
/** @type {(microseconds: number) => string} */
const shown = (microseconds) => microseconds.toFixed(microseconds < 100 ? 1 : 0);

const [weftPath, cubPath, chartPath] = process.argv.slice(2);
const weft = readRun(weftPath);
const cub = readRun(cubPath);
const rows = [...weft.times].filter(([name]) => cub.times.has(name)).map(([name, time]) => ({ name, time, share: (100 * cub.times.get(name)) / time }));

console.log("| Name | Weft, µs | CUDA, µs | Share of its speed |\n|---|--:|--:|--:|");
for (const { name, time, share } of rows) console.log(`| \`${name}\` | ${shown(time)} | ${shown(cub.times.get(name))} | ${share.toFixed(0)}% |`);

const [left, top, rowHeight, scale] = [130, 56, 22, 4.2];
const bottom = top + rowHeight * rows.length;
const bars = rows.map(({ name, share }, i) => {
  const y = top + rowHeight * i;
  return `<text x="${left - 8}" y="${y + 14}" text-anchor="end">${escaped(name)}</text>
<rect x="${left}" y="${y + 2}" width="${(scale * share).toFixed(1)}" height="${rowHeight - 5}" fill="${share >= 100 ? "#1b7f5c" : "#3c6fb4"}"/>
<text x="${left + 6}" y="${y + 15}" fill="#fff">${share.toFixed(0)}%</text>`;
});
const ticks = [0, 25, 50, 75, 100].map((share) => `<text x="${left + scale * share}" y="${bottom + 18}" text-anchor="middle">${share}%</text>`);
writeFileSync(chartPath, `<svg xmlns="http://www.w3.org/2000/svg" width="640" height="${bottom + 46}" font-family="sans-serif" font-size="13">
<rect width="100%" height="100%" fill="#fff"/>
<text x="${left}" y="24" font-size="16">Weft beside CUB on an ${escaped(weft.adapter)}</text>
${[...bars, ...ticks].join("\n")}
<path d="M${left + scale * 100} ${top - 4}V${bottom + 2}" stroke="#222" stroke-dasharray="4 3"/>
<text x="${left + scale * 100}" y="${top - 9}" text-anchor="middle">CUB</text>
<text x="${left + scale * 50}" y="${bottom + 38}" text-anchor="middle">Share of CUB's speed; name/N has 2^N random u32</text>
</svg>
`);
