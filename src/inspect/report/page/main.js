// Selection, and the mouse and keyboard.
const searchBox = document.getElementById("search");
const tip = document.getElementById("tip");
let paintPending = false;
let drag = null;

function refresh() {
  settle();
  if (paintPending) return;
  paintPending = true;
  requestAnimationFrame(() => {
    paintPending = false;
    paint();
  });
}

function relativesOf(item) {
  if (item.type === "pass") return item.uses.map((use) => use.resource);
  if (item.type === "step") return [...item.passes, ...aliveIn(item), ...item.passes.flatMap(relativesOf)];
  return [...sharersOf(item), ...item.cells.map((cell) => columns[cell.column].item)];
}

// The address holds the selection, so that Back works and a link can point at a pass.
function select(item) {
  view.selected = item;
  view.related = new Set(item ? [item, ...relativesOf(item)] : []);
  if (location.hash.slice(1) !== (item?.id ?? "")) location.hash = item?.id ?? "";
  showDetails(item);
  refresh();
}

function go(item) {
  if (item) reveal(item);
  select(item);
}

function followAddress() {
  const item = findItem(location.hash.slice(1));
  if (item !== view.selected) go(item);
}

function showSearch() {
  if (!searchBox.value.trim()) return select(view.selected);
  const found = search(searchBox.value.trim());
  view.related = new Set(found);
  showPanel(searchPanel(found));
  refresh();
}

function hover(x, y, target) {
  view.hovered = target;
  tip.hidden = !target;
  canvas.style.cursor = target || bandAt(y) === "overview" ? "pointer" : "";
  if (target) {
    tip.replaceChildren(element("div", describeHit(target)));
    const place = (at, size, room) => `${Math.max(0, at + 16 + size > room ? at - 12 - size : at + 16)}px`;
    tip.style.left = "0"; // where nothing squeezes it, to be measured
    tip.style.left = place(x, tip.offsetWidth, view.width);
    tip.style.top = place(y, tip.offsetHeight, view.height);
  }
  refresh();
}

function dragTo(x, y) {
  drag.moved ||= Math.hypot(x - drag.x, y - drag.y) > 4;
  if (drag.overview) {
    centre((x - GUTTER) / fittingScale());
  } else if (drag.moved) {
    view.left = drag.left - (x - drag.x) / view.scale;
    view.scroll = drag.scroll - (y - drag.y);
  }
  hover(x, y, null);
}

canvas.onpointerdown = ({ offsetX: x, offsetY: y, pointerId, button }) => {
  if (button !== 0) return;
  canvas.setPointerCapture(pointerId);
  drag = { x, y, left: view.left, scroll: view.scroll, overview: bandAt(y) === "overview" };
  dragTo(x, y);
};

canvas.onpointermove = ({ offsetX: x, offsetY: y }) => (drag ? dragTo(x, y) : hover(x, y, hit(x, y)));
canvas.onpointerleave = () => hover(0, -1, null);
canvas.onpointercancel = () => (drag = null);

canvas.onpointerup = ({ offsetX: x, offsetY: y }) => {
  if (drag && !drag.moved && !drag.overview) select(hit(x, y)?.item ?? null);
  drag = null;
};

canvas.addEventListener("wheel", (event) => {
  event.preventDefault();
  const unit = event.deltaMode ? 20 : 1;
  const [across, down] = [event.deltaX * unit, event.deltaY * unit];
  if (event.ctrlKey || event.metaKey) {
    zoom(Math.exp(-clamp(down, -60, 60) / 200), event.offsetX);
  } else if (event.shiftKey || hiddenRowPixels() < 1) {
    view.left += (across + down) / view.scale;
  } else {
    view.left += across / view.scale;
    view.scroll += down;
  }
  hover(0, -1, null);
}, { passive: false });

function zoomBy(factor) {
  zoom(factor);
  refresh();
}

function stepColumn(by) {
  const from = view.selected?.type === "pass" || view.selected?.type === "step" ? view.selected.from : view.first - by;
  go(columns[clamp(from + by, 0, columns.length - 1)]?.item ?? null);
}

function stepRow(by) {
  go(view.rows[clamp(view.rows.indexOf(view.selected) + by, 0, view.rows.length - 1)] ?? null);
}

const keys = {
  "/": () => searchBox.focus(),
  "+": () => zoomBy(1.5),
  "-": () => zoomBy(1 / 1.5),
  ArrowLeft: () => stepColumn(-1),
  ArrowRight: () => stepColumn(1),
  ArrowUp: () => stepRow(-1),
  ArrowDown: () => stepRow(1),
};

document.onkeydown = (event) => {
  if (event.key === "Escape") {
    searchBox.value = "";
    searchBox.blur();
    select(null);
  } else if (event.target === searchBox) {
    if (event.key === "Enter" && searchBox.value.trim()) document.querySelector("#panel .row")?.click();
  } else if (keys[event.key] && !event.ctrlKey && !event.metaKey && !event.altKey) {
    event.preventDefault();
    keys[event.key]();
  }
};

function resize() {
  view.width = canvas.clientWidth;
  view.height = canvas.clientHeight;
  canvas.width = Math.round(view.width * devicePixelRatio);
  canvas.height = Math.round(view.height * devicePixelRatio);
  view.scale ||= fittingScale() >= READABLE ? fittingScale() : 16;
  readColors();
  layOutBands();
  settle();
  paint();
}

searchBox.oninput = showSearch;
document.getElementById("zoom-in").onclick = () => zoomBy(1.5);
document.getElementById("zoom-out").onclick = () => zoomBy(1 / 1.5);
document.getElementById("zoom-fit").onclick = () => zoomBy(0);
window.onhashchange = followAddress;
matchMedia("(prefers-color-scheme: dark)").onchange = resize;

showHeading();
resize();
showDetails(null);
followAddress();
new ResizeObserver(resize).observe(canvas);
