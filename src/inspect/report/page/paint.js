// Drawing the chart. Only what is visible is drawn, and detail goes as columns get narrow.
const pen = canvas.getContext("2d");
const NAME_ANGLE = Math.PI / 3.2;
const colors = {};
const shortened = new Map();

function readColors() {
  const style = getComputedStyle(document.documentElement);
  const names = "page raised line stripe band text muted accent read write barrier render compute copy plain tone font";
  for (const name of names.split(" ")) colors[name] = style.getPropertyValue(`--${name}`).trim();
  colors.fill = colors.copy;
}

const tint = (resource) => (resource.memory ? `hsl(${resource.hue} ${colors.tone})` : colors.plain);
const isDim = (item) => view.related.size > 0 && !view.related.has(item);

function box(color, x, y, width, height, radius = 0) {
  pen.fillStyle = color;
  if (!radius || width < 4 || height < 4) return pen.fillRect(x, y, width, height);
  pen.beginPath();
  pen.roundRect(x, y, width, height, radius);
  pen.fill();
}

// Keeps both ends, as names in one frame tend to share their beginnings.
function shorten(text, room) {
  const key = `${Math.floor(room / 8)} ${pen.font} ${text}`;
  if (!shortened.has(key)) {
    const letters = [...text];
    let result = letters.length < 200 ? text : null;
    for (let n = Math.min(letters.length, room / 3) | 0; !result || (n > 1 && pen.measureText(result).width > room); n--)
      result = letters.slice(0, n / 3).join("") + "…" + letters.slice(-Math.ceil((n * 2) / 3)).join("");
    shortened.set(key, result);
  }
  return shortened.get(key);
}

function label(text, x, y, color, { room = 400, align = "left", weight = 400, size = 11 } = {}) {
  pen.font = `${weight} ${size}px ${colors.font}`;
  pen.fillStyle = color;
  pen.textAlign = align;
  pen.fillText(shorten(text, room), x, y);
}

const caption = (text, y) => label(text, GUTTER - 12, y, colors.muted, { align: "right" });

function clipped(left, top, bottom, draw) {
  pen.save();
  pen.beginPath();
  pen.rect(left, top, view.width - left, bottom - top);
  pen.clip();
  draw();
  pen.restore();
}

// The columns `from` to `to` in pixels, kept near the canvas and at least faintly visible.
function span(from, to, inset = 0) {
  const left = Math.max(xOf(from) + inset, GUTTER - 8);
  return [left, Math.max(Math.min(xOf(to + 1) - inset, view.width + 8) - left, 0.7)];
}

function visibleSteps() {
  const first = columns[view.first]?.step?.index ?? steps.length;
  return steps.slice(first, (columns[view.last]?.step?.index ?? steps.length) + 1);
}

// The largest of a measure under each pixel, so that no spike is lost when zoomed out.
function eachPixel(first, last, scale, measure, draw) {
  const stride = Math.max(1, Math.floor(1 / scale));
  for (let column = first; column <= last; column += stride) {
    const most = maximum(columns.slice(column, column + stride), measure);
    if (most) draw(column, stride, most);
  }
}

function paintOverview() {
  const { top, height } = view.bands.overview;
  const scale = fittingScale();
  const tall = height - 8;
  caption("Whole frame", top + tall / 2);
  box(colors.raised, GUTTER, top, plotWidth(), tall, 5);
  pen.globalAlpha = 0.55;
  eachPixel(0, columns.length - 1, scale, ({ step }) => alive[step?.index] / peakBytes || 0, (column, stride, most) =>
    box(colors.plain, GUTTER + column * scale, top + tall, stride * scale, -most * (tall - 4)));
  pen.globalAlpha = 1;
  eachPixel(0, columns.length - 1, scale, ({ item }) => Number(view.related.has(item)), (column) =>
    box(colors.write, GUTTER + column * scale, top + tall - 5, 2, 5));
  const window = [GUTTER + view.left * scale, top, Math.max(3, (plotWidth() * scale) / view.scale), tall];
  box(colors.band, ...window);
  pen.strokeStyle = colors.accent;
  pen.strokeRect(...window);
}

function paintNames() {
  const { height, bottom } = view.bands.names;
  const stride = view.scale >= READABLE ? 1 : Math.ceil(22 / view.scale);
  for (let column = Math.ceil(view.left / stride - 0.4 / stride) * stride; column <= view.last; column += stride) {
    const { item, pass, step } = columns[column];
    const strong = item === view.selected || column === view.hovered?.column;
    const faint = isDim(item) || !pass || !step || pass.idle;
    pen.save();
    pen.translate(xOf(column + 0.5), bottom - 5);
    pen.rotate(-NAME_ANGLE);
    const text = pass?.name ?? (step.fill ? "(fill)" : "(barriers)");
    label(text, 0, 0, strong ? colors.accent : faint ? colors.muted : colors.text, {
      room: (height - 10) / Math.sin(NAME_ANGLE),
      weight: strong ? 600 : 400,
    });
    pen.restore();
  }
}

function paintRun(text, from, to, top, color) {
  const [x, width] = span(from, to, view.scale >= 4 ? 1 : 0);
  const left = Math.max(x, GUTTER);
  box(color, x, top + 2, width, LANE - 4, 4);
  if (x + width - left > 34)
    label(text, left + 5, top + LANE / 2, colors.text, { room: x + width - left - 8, size: 10 });
}

function paintGroups() {
  for (let from = view.first, to = from; from <= view.last; from = ++to) {
    const group = groupOf(columns[from].pass);
    while (to < view.last && groupOf(columns[to + 1].pass) === group) to++;
    if (group) paintRun(group, from, to, view.bands.groups.top, colors.line);
  }
}

const yOfQueue = (queue) => view.bands.queues.top + queues.indexOf(queue) * LANE;

function paintWait(step, earlier) {
  const [x0, y0] = [xOf(earlier.to + 1) - 2, yOfQueue(earlier.queue) + LANE / 2];
  const [x1, y1] = [xOf(step.from), yOfQueue(step.queue) + LANE / 2];
  pen.strokeStyle = colors.muted;
  pen.beginPath();
  pen.moveTo(x0, y0);
  pen.bezierCurveTo(x0 + 10, y0, x1 - 10, y1, x1, y1);
  pen.stroke();
}

function paintSteps() {
  const roomy = view.scale >= 4;
  for (const step of visibleSteps()) {
    const [x, width] = span(step.from, step.to, roomy ? 2.5 : 0);
    const top = yOfQueue(step.queue);
    if (roomy) for (const index of step.waits) paintWait(step, steps[index]);
    box(colors[step.kind] ?? colors.line, x, top + 4, width, LANE - 7, 3);
    if (!step.barriers.length) continue;
    pen.globalAlpha = clamp(view.scale, 0.3, 1);
    box(colors.barrier, xOf(step.from) - 1, top + 1, roomy ? 2 : 1, roomy ? LANE - 1 : 3);
    pen.globalAlpha = 0.16;
    if (roomy) box(colors.barrier, xOf(step.from) - 0.5, view.bands.grid.top, 1, view.bands.grid.height);
    pen.globalAlpha = 1;
  }
  if (culled.length) paintRun("culled", culled[0].from, columns.length - 1, yOfQueue(0), colors.line);
}

function paintTimes() {
  const { height, bottom } = view.bands.times;
  eachPixel(view.first, view.last, view.scale, ({ pass }) => timeOf(pass), (column, stride, most) => {
    const [x, width] = span(column, column + stride - 1, view.scale >= 8 ? view.scale * 0.2 : 0);
    const tall = Math.max(1, ((height - 8) * most) / longestTime);
    box(colors[columns[column].pass?.kind] ?? colors.plain, x, bottom - 4 - tall, width, tall, 2);
  });
}

function paintCell(access, x, y, size) {
  const half = size / 2;
  if (size < 4) return box(access & WRITE ? colors.write : colors.read, x - half, y - half, size, size);
  if (access === READ) return box(colors.read, x - half, y - half, size, size, half);
  box(colors.write, x - half, y - half, size, size, 2);
  if (access === WRITE) return;
  pen.fillStyle = colors.read;
  pen.beginPath();
  pen.moveTo(x + half - 0.5, y - half);
  pen.arcTo(x - half, y - half, x - half, y + half, 2);
  pen.lineTo(x - half, y + half - 0.5);
  pen.fill();
}

function paintRow(resource, y) {
  const size = clamp(Math.min(view.scale, view.rowHeight) * 0.62, 1.6, 12);
  const alpha = isDim(resource) ? 0.4 : 1;
  if (resource.to >= 0) {
    const [x, width] = span(resource.from, resource.to, Math.max(0, view.scale / 2 - size / 2 - 2));
    const tall = Math.min(size + 3, view.rowHeight);
    pen.globalAlpha = alpha * 0.3;
    box(tint(resource), x, y - tall / 2, width, tall, tall / 2);
  }
  for (const { column, access } of resource.cells) {
    if (column < view.first || column > view.last) continue;
    pen.globalAlpha = columns[column].step ? (view.related.has(columns[column].item) ? 1 : alpha) : 0.3;
    paintCell(access, xOf(column + 0.5), y, size);
  }
  pen.globalAlpha = 1;
}

function eachVisibleRow(draw) {
  const first = Math.floor(view.scroll / view.rowHeight);
  const count = Math.ceil(view.bands.grid.height / view.rowHeight) + 1;
  view.rows.slice(first, first + count).forEach((r, i) => draw(r, yOfRow(first + i + 0.5), first + i));
}

function paintRowNames() {
  const stride = view.rowHeight >= READABLE ? 1 : Math.ceil(16 / view.rowHeight);
  eachVisibleRow((resource, y, row) => {
    const strong = resource === view.selected || resource === view.hovered?.resource;
    if (strong || (stride === 1 && row % 2 === 0))
      box(strong ? colors.band : colors.stripe, 0, y - view.rowHeight / 2, view.width, Math.max(1, view.rowHeight));
    if (row % stride !== Math.floor(stride / 2)) return;
    label(resource.name, GUTTER - 24, y, strong ? colors.accent : isDim(resource) ? colors.muted : colors.text, {
      room: GUTTER - 36,
      align: "right",
      weight: strong ? 600 : 400,
    });
    if (stride === 1) box(tint(resource), GUTTER - 17, y - 3.5, 7, 7, resource.buffer ? 3.5 : 1.5);
  });
}

function paintScrollbar() {
  const { top, height } = view.bands.grid;
  const all = height + hiddenRowPixels();
  if (all > height + 1)
    box(colors.plain, view.width - 8, top + (view.scroll * height) / all, 4, (height * height) / all, 2);
}

function paintBlock(resource) {
  const { memory } = resource;
  const [x, width] = span(memory.from, memory.to, view.scale >= 4 ? 0.5 : 0);
  const top = yOfByte(memory.start + memory.size);
  const tall = yOfByte(memory.start) - top;
  const left = Math.max(x, GUTTER);
  const dim = isDim(resource) && resource !== view.hovered?.resource;
  pen.globalAlpha = dim ? 0.22 : 0.9;
  box(tint(resource), x, top, width, Math.max(0.6, tall > 3 ? tall - 1 : tall), 2);
  pen.globalAlpha = 1;
  const ink = dim ? colors.muted : "#0f121a";
  if (tall >= 11 && x + width - left > 44)
    label(resource.name, left + 4, top + tall / 2, ink, { room: x + width - left - 8, size: 10, weight: 500 });
  pen.strokeStyle = colors.text;
  if (resource === view.selected) pen.strokeRect(x, top, width, tall);
}

function paintMemory() {
  const { top, height } = view.bands.memory;
  box(colors.raised, GUTTER, top, span(0, columns.length - 1).reduce((a, b) => a + b) - GUTTER, height);
  for (const resource of placed)
    if (resource.memory.from <= view.last && resource.memory.to >= view.first) paintBlock(resource);
  pen.strokeStyle = colors.text;
  pen.globalAlpha = view.scale >= 1 ? 0.75 : 0.3;
  pen.beginPath();
  eachPixel(view.first, view.last, view.scale, ({ step }) => (step ? alive[step.index] + 1 : 0), (column, stride, most) => {
    pen.lineTo(xOf(column), yOfByte(most));
    pen.lineTo(xOf(column + stride), yOfByte(most));
  });
  pen.stroke();
  pen.globalAlpha = 1;
}

function paintPeak() {
  const { top, height } = view.bands.memory;
  const exact = xOf((peakStep.from + peakStep.to + 1) / 2);
  const x = clamp(exact, GUTTER, view.width - 12);
  const words = `peak ${formatBytes(peakBytes)}`;
  const flipped = x > view.width - 130;
  if (x === exact) box(colors.barrier, x - 0.75, top - 18, 1.5, height + 18);
  label(x === exact ? words : flipped ? `${words} →` : `← ${words}`, x + (flipped ? -6 : 6), top - 11, colors.barrier, {
    align: flipped ? "right" : "left",
    weight: 600,
  });
}

function paintCaptions() {
  const { groups, times, grid, memory } = view.bands;
  if (groups.height) caption("Groups", groups.top + LANE / 2);
  for (const queue of queues) caption(`Physical passes, ${QUEUES[queue]}`, yOfQueue(queue) + LANE / 2);
  if (times.height) caption(`${clock.toUpperCase()} time, to ${formatTime(longestTime)}`, times.bottom - 12);
  box(colors.line, 0, grid.top - 1, view.width, 1);
  if (!memory.height) return;
  box(colors.line, 0, grid.bottom, view.width, 1);
  label("Memory", 20, memory.top - 11, colors.text, { weight: 600, size: 12 });
  label("Blocks: transients in their heaps", 20, memory.top + memory.height / 2 - 8, colors.muted, { size: 10 });
  label("Line: bytes alive", 20, memory.top + memory.height / 2 + 8, colors.muted, { size: 10 });
  caption(formatBytes(frame.stats.transient_bytes), memory.top + 5);
  caption("0", memory.bottom - 5);
}

function paintColumnBands() {
  const { names, memory } = view.bands;
  const hovered = columns[view.hovered?.column] && view.hovered.item;
  for (const item of [view.selected, hovered]) {
    if (!item || item.type === "resource" || xOf(item.to + 1) < GUTTER) continue;
    const [x, width] = span(item.from, item.to);
    box(colors.band, x, names.bottom, Math.max(2, width), memory.bottom - names.bottom);
  }
}

function paint() {
  const { overview, names, groups, times, grid, memory } = view.bands;
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, view.width, view.height);
  pen.textBaseline = "middle";
  if (overview.height) paintOverview();
  paintCaptions();
  clipped(0, grid.top, grid.bottom, paintRowNames);
  clipped(GUTTER - 8, names.top, names.bottom, paintNames);
  clipped(GUTTER - 1, names.bottom, view.height, () => {
    if (memory.height) paintMemory();
    paintColumnBands();
    if (groups.height) paintGroups();
    paintSteps();
    if (times.height) paintTimes();
    if (peakStep) paintPeak();
  });
  clipped(GUTTER, grid.top, grid.bottom, () => eachVisibleRow(paintRow));
  paintScrollbar();
}
