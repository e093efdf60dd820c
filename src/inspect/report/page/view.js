// What part of the frame the chart shows, where each band of it lies, and what is under a point.
const canvas = document.getElementById("chart");
const GUTTER = 196;
const MARGIN = 56; // on the right, for the last pass's slanted name
const LANE = 18;
const WIDEST = 64; // of a column
const READABLE = 11; // columns and rows need this many pixels for their names

const view = {
  width: 0,
  height: 0,
  left: 0, // in columns
  scale: 0, // pixels a column
  scroll: 0, // of the rows, in pixels
  rows: [], // only the resources that the visible columns use, so a large frame has no empty sea
  rowHeight: 0,
  bands: {},
  selected: null,
  hovered: null,
  related: new Set(), // to the selection, or matching the search; the rest is dimmed
};

const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const plotWidth = () => Math.max(40, view.width - GUTTER - MARGIN);
const fittingScale = () => Math.min(WIDEST, plotWidth() / Math.max(1, columns.length));
const xOf = (column) => GUTTER + (column - view.left) * view.scale;
const columnAt = (x) => Math.floor(view.left + (x - GUTTER) / view.scale);
const yOfRow = (row) => view.bands.grid.top + row * view.rowHeight - view.scroll;
const hiddenRowPixels = () => Math.max(0, view.rows.length * view.rowHeight - view.bands.grid.height);

function yOfByte(byte) {
  const { top, height } = view.bands.memory;
  return top + height * (1 - byte / frame.stats.transient_bytes);
}

function layOutBands() {
  const memory = placed.length ? clamp(view.height * 0.22, 100, 240) : 0;
  const heights = {
    overview: fittingScale() < READABLE ? 34 : 0,
    names: clamp(maximum(passes, (pass) => pass.name.length) * 5.4, 56, 124),
    groups: hasGroups ? LANE : 0,
    queues: LANE * queues.length + 4,
    times: longestTime ? 38 : 0,
    grid: 0,
    gap: memory ? 30 : 0,
    memory,
  };
  heights.grid = Math.max(40, view.height - 14 - Object.values(heights).reduce((a, b) => a + b));
  let top = 2;
  for (const [name, height] of Object.entries(heights)) {
    view.bands[name] = { top, height, bottom: top + height };
    top += height;
  }
}

// Brings the view back within the frame, and works out its rows.
function settle() {
  view.scale = clamp(view.scale, fittingScale(), WIDEST);
  view.left = clamp(view.left, 0, Math.max(0, columns.length - plotWidth() / view.scale));
  view.first = Math.floor(view.left);
  view.last = Math.min(columns.length - 1, columnAt(view.width));
  view.rows = used.filter((r) => r.from <= view.last && r.cells.at(-1).column >= view.first);
  const fitting = view.bands.grid.height / Math.max(1, view.rows.length);
  view.rowHeight = view.scale < READABLE || fitting >= READABLE ? Math.min(fitting, 30) : 15;
  view.scroll = clamp(view.scroll, 0, hiddenRowPixels());
}

function zoom(factor, x = GUTTER + plotWidth() / 2) {
  const anchor = view.left + (x - GUTTER) / view.scale;
  view.scale = clamp(view.scale * factor, fittingScale(), WIDEST);
  view.left = anchor - (x - GUTTER) / view.scale;
}

function centre(column) {
  view.left = column - plotWidth() / view.scale / 2;
}

// Moves as little as will show the item.
function reveal(item) {
  const to = item.cells ? item.cells.at(-1)?.column : item.to;
  if (to === undefined) return;
  if (view.scale < READABLE || xOf(to + 1) <= GUTTER || xOf(item.from + 1) > view.width - MARGIN) {
    view.scale = Math.max(view.scale, 16);
    centre(item.from);
  }
  settle();
  const wanted = new Set(item.uses?.filter((use) => use.load).map((use) => use.resource) ?? [item]);
  const row = view.rows.findIndex((resource) => wanted.has(resource));
  const { top, height, bottom } = view.bands.grid;
  if (row >= 0 && (yOfRow(row) < top || yOfRow(row + 1) > bottom))
    view.scroll = row * view.rowHeight - height / 2;
}

function bandAt(y) {
  return Object.keys(view.bands).find((name) => y >= view.bands[name].top && y < view.bands[name].bottom);
}

function hitGrid(x, y) {
  const resource = view.rows[Math.floor((y - yOfRow(0)) / view.rowHeight)];
  const column = x >= GUTTER ? columnAt(x) : -1;
  const cell = resource?.cells.find((candidate) => candidate.column === column);
  return cell ? { item: columns[column].item, resource, column } : resource && { item: resource, resource };
}

function hitMemory(column, y) {
  const resource = placed.find(
    ({ memory: m }) => m.from <= column && column <= m.to && y <= yOfByte(m.start) && y >= yOfByte(m.start + m.size),
  );
  return resource && { item: resource, resource };
}

// The pass, step or resource at a point, with the row and column to light up.
function hit(x, y) {
  const band = bandAt(y);
  if (band === "grid") return hitGrid(x, y);
  const slant = band === "names" ? (view.bands.names.bottom - y) / Math.tan(NAME_ANGLE) : 0;
  const column = x - slant >= GUTTER ? columnAt(x - slant) : -1;
  const { item, step } = columns[column] ?? {};
  if (!item || !band || band === "overview") return null;
  if (band === "memory") return hitMemory(column, y) ?? (step && { item: step, column });
  return { item: band === "queues" || band === "gap" ? step ?? item : item, column };
}
