// Prints a Markdown table of runs of weft-bench beside one run of weft-bench-cub, with two columns for each of Weft's
// devices, and draws the chart of docs/performance.md.
// Usage: node bench_report.mjs WEFT.json... CUB.json CHART.svg
import { readFileSync, writeFileSync } from "node:fs";

/** @typedef {{device: string, adapter: string, times: Map<string, number>, labels: Map<string, string>}} Run */

/**
 * @param {string} path What --benchmark_out wrote.
 * @returns {Run} Microseconds by name. A benchmark that failed is left out.
 */
function readRun(path) {
  const { context, benchmarks } = JSON.parse(readFileSync(path, "utf8"));
  const good = benchmarks.filter((run) => !run.error_occurred);
  const byName = (member) => new Map(good.map((run) => [run.name.split("/iterations")[0], run[member]]));
  return { device: context.device, adapter: context.adapter, times: byName("real_time"), labels: byName("label") };
}

/** @type {(text: string) => string} */
const escaped = (text) => text.replace(/[<>&]/g, (c) => `&#${c.charCodeAt(0)};`);
/** @type {(microseconds: number) => string} */
const shown = (microseconds) => microseconds.toFixed(microseconds < 100 ? 1 : 0);

const paths = process.argv.slice(2);
if (paths.length < 3) {
  console.error("Usage: node bench_report.mjs WEFT.json... CUB.json CHART.svg");
  process.exit(2);
}
const chartPath = paths.pop();
const cub = readRun(paths.pop());
const runs = paths.map(readRun);
const names = [...cub.times.keys()].filter((name) => runs.some((run) => run.times.has(name)));
/** @type {(run: Run, name: string) => number} */
const shareOf = (run, name) => (100 * cub.times.get(name)) / run.times.get(name);

function printTable() {
  const heads = [...runs.map((run) => `\`${run.device}\`, µs`), "CUDA, µs", ...runs.map((run) => `Share on \`${run.device}\``)];
  console.log(`| Name | ${heads.join(" | ")} |\n|---|${"--:|".repeat(heads.length)}`);
  for (const name of names) {
    const times = [...runs, cub].map((run) => (run.times.has(name) ? shown(run.times.get(name)) : ""));
    const shares = runs.map((run) => (run.times.has(name) ? `${shareOf(run, name).toFixed(0)}%` : ""));
    const note = cub.labels.get(name) ? `, beside ${cub.labels.get(name)}` : "";
    console.log(`| \`${name}\`${note} | ${[...times, ...shares].join(" | ")} |`);
  }
}

/** The chart has the longest size of each benchmark. A bar ends at `mostShown`, and its label gives the true share. */
function drawChart() {
  const charted = [...new Map(names.map((name) => [name.split("/")[0], name])).values()];
  const [left, top, barHeight, scale, mostShown] = [250, 72, 14, 3, 150];
  const colors = ["#3c6fb4", "#1b7f5c", "#a8552b", "#7a4fa3"];
  const rowHeight = barHeight * runs.length + 6;
  const bottom = top + rowHeight * charted.length;
  const bars = charted.flatMap((name, row) => {
    const bar = (run, i) => {
      const y = top + rowHeight * row + barHeight * i;
      const width = scale * Math.min(shareOf(run, name), mostShown);
      const isWide = width > 50;
      return `<rect x="${left}" y="${y}" width="${width.toFixed(1)}" height="${barHeight - 1}" fill="${colors[i % colors.length]}"/>
<text x="${(left + 4 + (isWide ? 0 : width)).toFixed(0)}" y="${y + 11}" font-size="11" fill="${isWide ? "#fff" : "#222"}">${shareOf(run, name).toFixed(0)}%</text>`;
    };
    const label = `<text x="${left - 8}" y="${top + rowHeight * (row + 0.5) + 1}" text-anchor="end">${escaped(name)}</text>`;
    return [label, ...runs.flatMap((run, i) => (run.times.has(name) ? [bar(run, i)] : []))];
  });
  const legend = runs.map((run, i) => `<rect x="${left + 90 * i}" y="36" width="12" height="12" fill="${colors[i % colors.length]}"/>
<text x="${left + 90 * i + 17}" y="47">${escaped(run.device)}</text>`);
  const ticks = [0, 50, 100, 150].map((share) => `<text x="${left + scale * share}" y="${bottom + 18}" text-anchor="middle">${share}%</text>`);
  writeFileSync(chartPath, `<svg xmlns="http://www.w3.org/2000/svg" width="${left + scale * mostShown + 30}" height="${bottom + 46}" font-family="sans-serif" font-size="13">
<rect width="100%" height="100%" fill="#fff"/>
<text x="${left}" y="24" font-size="16">Weft beside CUDA and CUB on an ${escaped(cub.adapter)}</text>
${[...legend, ...bars, ...ticks].join("\n")}
<path d="M${left + scale * 100} ${top - 4}V${bottom + 2}" stroke="#222" stroke-dasharray="4 3"/>
<text x="${left + scale * 100}" y="${top - 9}" text-anchor="middle">CUDA</text>
<text x="${left + (scale * mostShown) / 2}" y="${bottom + 38}" text-anchor="middle">Share of CUDA's speed; name/N has 2^N items</text>
</svg>
`);
}

printTable();
drawChart();
