// node playcanvas.mjs PACKAGE_FOLDER GRAPH_FILE
// Times PlayCanvas's frame graph on a graph file, as `framegraph bench --mode retained` times ours:
// passes made once, a null device, callbacks that only count. It prints microseconds a frame in the
// fastest tenth of the run. PlayCanvas orders and merges, and plans no barriers or memory.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [folder, path] = process.argv.slice(2);
const load = (name) => import(pathToFileURL(`${folder}/build/playcanvas/src/${name}`));
const pc = await load("index.js");
const { FrameGraph } = await load("scene/frame-graph.js");

const file = JSON.parse(readFileSync(path, "utf8").replace(/^\uFEFF/, ""));
const device = new pc.NullGraphicsDevice({ id: "bench", width: 1920, height: 1080 });
const resources = new Map(file.resources.map((resource) => [resource.name, resource]));
const targets = new Map();
let callbacks = 0;

class Drawing extends pc.RenderPass {
  execute() {
    callbacks++;
  }
}

class Other extends pc.FramePass {
  execute() {
    callbacks++;
  }
}

function texture(use, format) {
  const { width, height } = resources.get(use.resource);
  return new pc.Texture(device, { width, height, format, mipmaps: false });
}

// Passes with the same attachments get the same target, which is what lets PlayCanvas merge them.
function targetFor(colors, depth) {
  const key = JSON.stringify([...colors, depth].map((use) => use && [use.resource, use.mip, use.layer]));
  if (!targets.has(key)) {
    const colorBuffers = colors.length ? colors.map((use) => texture(use, pc.PIXELFORMAT_RGBA8)) : undefined;
    const depthBuffer = depth && texture(depth, pc.PIXELFORMAT_DEPTH);
    targets.set(key, new pc.RenderTarget({ colorBuffers, depthBuffer, depth: Boolean(depth) }));
  }
  return targets.get(key);
}

function makePass({ type, reads = [], writes = [] }) {
  const colors = writes.filter((use) => use.as === "color");
  const depth = [...writes, ...reads].find((use) => use.as === "depth");
  if (type !== "render" || (!colors.length && !depth)) return new Other(device);
  const pass = new Drawing(device);
  pass.init(targetFor(colors, depth));
  colors.forEach((use, slot) => use.load === "clear" && pass.setClearColor(pc.Color.BLACK, slot));
  if (depth?.load === "clear") pass.setClearDepth(1);
  return pass;
}

// The same tree as ours: a pass follows its group where that keeps the file's order.
const root = new pc.FramePass(device);
const open = [];
for (const entry of file.passes) {
  const pass = makePass(entry);
  while (open.length && open.at(-1).name !== entry.group) open.pop();
  (open.at(-1)?.pass ?? root).afterPasses.push(pass);
  open.push({ name: entry.name, pass });
}

const graph = new FrameGraph();
const frames = Math.ceil(4e5 / (file.passes.length + 1));

function timeSlice() {
  const start = performance.now();
  for (let i = 0; i < frames; i++) {
    graph.reset();
    graph.addPass(root);
    graph.render(device);
  }
  return ((performance.now() - start) * 1000) / frames;
}

// The first ten slices only warm up the JIT compiler.
const slices = Array.from({ length: 20 }, timeSlice);
if (callbacks !== slices.length * frames * file.passes.length) throw new Error("a pass did not run");
console.log(Math.min(...slices.slice(10)).toFixed(3));
