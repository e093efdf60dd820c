// The frame that html.c wrote, with its indices turned into objects and laid out in columns:
// one for each pass in the order run, one for each step without a pass, then the culled passes.
const frame = JSON.parse(document.getElementById("frame").textContent);
const { passes, resources, steps, pictures } = frame;
const columns = [];
const QUEUES = ["graphics", "compute", "transfer"];
const READ = 1;
const WRITE = 2;

// Characters that would hide, break or reverse a name are spelled out.
function visible(name) {
  const spell = (c) => "\\u" + c.charCodeAt(0).toString(16).padStart(4, "0");
  return name.replace(/[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g, spell) || "(unnamed)";
}

function formatBytes(bytes) {
  if (bytes >= 2 ** 20) return `${(bytes / 2 ** 20).toFixed(1)} MiB`;
  return bytes >= 1024 ? `${Math.round(bytes / 1024)} KiB` : `${bytes} B`;
}

const formatTime = (ms) => (ms >= 1 ? `${ms.toFixed(ms < 100 ? 2 : 0)} ms` : `${(ms * 1000).toFixed(1)} µs`);
const formatCount = (count) => count.toLocaleString("en");
const plural = (count, one, many = one + "s") => `${formatCount(count)} ${count === 1 ? one : many}`;
const maximum = (list, measure) => list.reduce((most, item) => Math.max(most, measure(item)), 0);

function identify(list, type, extras) {
  list.forEach((item, index) => {
    if (!item) return;
    Object.assign(item, { type, id: type[0] + index, index }, extras());
    item.name = visible(item.name ?? `Step ${index}`);
  });
}

function layOutColumns() {
  for (const step of steps) {
    step.passes = step.passes.map((index) => passes[index]);
    step.from = columns.length;
    for (const pass of step.passes) {
      pass.from = pass.to = columns.length;
      columns.push({ step, pass, item: pass });
    }
    if (!step.passes.length) columns.push({ step, item: step });
    step.to = columns.length - 1;
    for (const barrier of step.barriers) {
      passes[barrier[1]]?.barriers.push(barrier);
      resources[barrier[0]]?.barriers.push(barrier);
    }
  }
  for (const pass of culled) {
    pass.from = pass.to = columns.length;
    columns.push({ pass, item: pass });
  }
}

// A cell is all that one column does to one resource.
function markCell(resource, column, access) {
  const last = resource.cells.at(-1);
  if (last?.column === column) last.access |= access;
  else resource.cells.push({ column, access });
  resource.from = Math.min(resource.from, column);
  if (columns[column].step) resource.to = column;
}

function markCells() {
  columns.forEach(({ step, pass }, column) => {
    if (step?.fill) markCell(resources[step.fill[0]], column, WRITE);
    if (!pass) return;
    pass.uses = pass.uses.map(([index, usage, load, mip, mips, layer, layers]) => {
      const resource = resources[index];
      const hasContents = resource.origin !== "transient" || resource.from < column;
      const builds = load.startsWith("keep") || load === "clear-viewport";
      const access = load ? WRITE | (builds && hasContents ? READ : 0) : READ;
      markCell(resource, column, access);
      return { resource, usage, load, mip, mips, layer, layers, access };
    });
  });
}

// Heaps are drawn one above the other. Returns the bytes alive in each step.
function measureMemory() {
  const bases = [0];
  for (const size of frame.heaps) bases.push(bases.at(-1) + size);
  const alive = new Float64Array(steps.length + 1);
  for (const { memory } of placed) {
    memory.start = bases[memory.heap] + memory.offset;
    memory.from = steps[memory.first].from;
    memory.to = steps[memory.last].to;
    alive[memory.first] += memory.size;
    alive[memory.last + 1] -= memory.size;
  }
  for (let i = 1; i < steps.length; i++) alive[i] += alive[i - 1];
  return alive.subarray(0, steps.length);
}

function sharersOf({ memory }) {
  if (!memory) return [];
  const overlaps = (other) =>
    other !== memory && other.start < memory.start + memory.size && memory.start < other.start + other.size;
  return placed.filter((other) => overlaps(other.memory));
}

function aliveIn(step) {
  return placed
    .filter(({ memory }) => memory.first <= step.index && step.index <= memory.last)
    .sort((a, b) => b.memory.size - a.memory.size);
}

function findItem(id) {
  return { p: passes, r: resources, s: steps }[id[0]]?.[Number(id.slice(1) || NaN)] ?? null;
}

function search(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = (item) => {
    const text = item && `${item.name} ${item.group ?? item.shape ?? ""}`.toLowerCase();
    return text && words.every((word) => text.includes(word));
  };
  const exact = (item) => Number(item.name.toLowerCase() === query.toLowerCase());
  const found = [...columns.map((column) => column.pass), ...resources].filter(matches);
  return found.sort((a, b) => exact(b) - exact(a));
}

identify(passes, "pass", () => ({ barriers: [], pictures: [] }));
identify(steps, "step", () => ({}));
identify(resources, "resource", () => ({ cells: [], barriers: [], pictures: [], from: Infinity, to: -1 }));
const culled = passes.filter((pass) => pass.step < 0);
layOutColumns();
markCells();

const used = resources.filter((r) => r?.cells.length).sort((a, b) => a.from - b.from);
const placed = used.filter((resource) => resource.memory);
const alive = measureMemory();
const peakBytes = maximum(alive, (bytes) => bytes);
const peakStep = peakBytes ? steps[alive.indexOf(peakBytes)] : null;
const queues = [0, 1, 2].filter((queue) => !queue || steps.some((step) => step.queue === queue));
const hasGroups = passes.some((pass) => pass.group !== undefined);
const clock = passes.some((pass) => pass.time?.gpu) ? "gpu" : "cpu";
const timeOf = (pass) => pass?.time?.[clock] ?? 0;
const longestTime = maximum(passes, timeOf);

used.forEach((resource, order) => (resource.hue = [222, 172, 268, 198, 330, 142, 246, 28][order % 8]));
for (const pass of passes) pass.group &&= visible(pass.group);
const groupNames = new Set(passes.map((pass) => pass.group));
const groupOf = (pass) => (groupNames.has(pass?.name) ? pass.name : pass?.group); // a group holds its own pass too
for (const picture of pictures) {
  picture.resource = resources[picture.resource];
  picture.pass = passes[picture.pass];
  picture.source = /^[\w+/=]+$/.test(picture.png ?? "") && `data:image/png;base64,${picture.png}`;
  picture.resource?.pictures.push(picture);
  picture.pass?.pictures.push(picture);
}
