// The side panel and the heading. Names only ever become text nodes.
const PAGE = 40; // rows of a list that are made at once

// element("p.reason", child, ...), where a child is a node, text, a list of them, or nothing.
function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.className = classes.join(" ");
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

function button(selector, action, ...children) {
  return Object.assign(element(`button${selector}`, children), { onclick: action });
}

const nameOf = (item) => Object.assign(element("bdi", item.name), { title: item.name });

function link(item) {
  const anchor = Object.assign(element("a.link", nameOf(item)), { href: `#${item.id}` });
  anchor.onclick = (event) => {
    event.preventDefault();
    go(item);
  };
  return anchor;
}

// Reasons name passes and resources as {p7} and {r7}, and quote code in backticks.
function reason(text, heading) {
  const parts = text.split(/(\{[pr]\d+\}|`[^`]+`|\bfg_\w+)/).map((part, i) => {
    if (i % 2 === 0) return part;
    return part[0] === "{" ? link(findItem(part.slice(1, -1))) : element("code", part.replaceAll("`", ""));
  });
  return text && element("p.reason", heading && element("b", heading), parts);
}

function swatch(item) {
  if (item.type !== "resource") return element(`i.bar.${item.step < 0 ? "plain" : item.kind}`);
  const mark = element(item.buffer ? "i.read" : "i");
  mark.style.background = tint(item);
  return mark;
}

const accessMark = (access) => element(`i.${["", "read", "write", "modify"][access]}`);

function row(item, note, mark = swatch(item)) {
  return button(".row", () => go(item), mark, nameOf(item), element("small", note));
}

// A long list is made a page at a time.
function section(title, items, make, { first = PAGE, selector = "div" } = {}) {
  if (!items.length) return null;
  const list = element(selector);
  let shown = 0;
  const more = button(".link", () => show(5 * PAGE));
  function show(count) {
    list.append(...items.slice(shown, (shown += count)).flatMap((item) => make(item)).filter(Boolean));
    more.textContent = `${formatCount(items.length - shown)} more`;
    more.hidden = shown >= items.length;
  }
  show(first);
  return element("section", element("h3", title), list, more);
}

function heading(item, ...chips) {
  return [
    button(".back", () => go(null), "‹ Whole frame"),
    element("h2", nameOf(item)),
    element("div.chips", chips.filter(Boolean).map((chip) => element("span", chip))),
  ];
}

function describePart(resource, { mip, mips = 1, layer, layers = 1 }) {
  const part = (noun, first, count, all) =>
    count < all && (count === 1 ? `${noun} ${first}` : `${noun}s ${first}–${first + count - 1}`);
  return [part("mip", mip, mips, resource.mips), part("layer", layer, layers, resource.layers)];
}

function describeUse(use) {
  return [use.usage, use.load !== "keep" && use.load, ...describePart(use.resource, use)].filter(Boolean).join(", ");
}

function image({ source, resource }) {
  return source && Object.assign(element("img"), { src: source, alt: resource.name });
}

function figure(picture) {
  const { resource, pass, aspect, note } = picture;
  const part = [...describePart(resource, picture), aspect === "stencil" && aspect].filter(Boolean);
  const words = [link(resource), part.map((text) => `, ${text}`), " after ", link(pass), note && `. ${visible(note)}`];
  return element("figure", image(picture), element("figcaption", words));
}

const barrierSection = (barriers) => section("Barriers", barriers, (barrier) => reason(barrier[2]));
const targetSection = (targets) => section("Loads and stores", targets, ([, load, store]) => reason(`${load} ${store}`));
const sizeRow = (resource) => row(resource, formatBytes(resource.memory.size));

function passPanel(pass) {
  const step = steps[pass.step];
  const questions = ["Why it runs", "When it runs", "Merging", "Queue"];
  const { time } = pass;
  return [
    heading(pass, pass.kind, pass.idle && "executes nothing", step ? link(step) : "culled", pass.group && element("bdi", "in ", pass.group),
      pass.tag && `tag ${pass.tag}`, time?.gpu && `GPU ${formatTime(time.gpu)}`, time && `CPU ${formatTime(time.cpu)}`),
    pass.pictures.map(figure),
    element("h3", "Reasons"),
    pass.why.map((text, i) => reason(text, step ? questions[i] : "Why it is culled")),
    section("Uses", pass.uses, (use) => row(use.resource, describeUse(use), accessMark(use.access))),
    barrierSection(pass.barriers),
    targetSection(step?.targets ?? []),
  ];
}

function stepPanel(step) {
  const kind = { none: "barriers only", fill: "fill" }[step.kind] ?? `physical ${step.kind} pass`;
  return [
    heading(step, kind, `${QUEUES[step.queue]} queue`, `${formatBytes(alive[step.index])} alive`),
    step.fill && [element("h3", "Fill"), reason(step.fill[1])],
    section("Waits for", step.waits, (i) => row(steps[i], `${QUEUES[steps[i].queue]} queue`)),
    section("Passes", step.passes, (pass) => row(pass, timeOf(pass) && formatTime(timeOf(pass)))),
    section("Transients alive", aliveIn(step), sizeRow, { first: 10 }),
    barrierSection(step.barriers),
    targetSection(step.targets),
  ];
}

function resourcePanel(resource) {
  const userRow = ({ column, access }) => {
    const { item, step } = columns[column];
    return row(item, step ? (step.fill ? "fill" : `step ${step.index}`) : "culled", accessMark(access));
  };
  const sharerRow = (other) => row(other, `steps ${other.memory.first}–${other.memory.last}`);
  const sharers = sharersOf(resource);
  const isTarget = (target) => target[0] === resource.index;
  return [
    heading(resource, resource.origin, resource.shape, resource.memory && formatBytes(resource.memory.size)),
    resource.pictures.map(figure),
    element("h3", "Memory"),
    reason(resource.why + (resource.memory && !sharers.length ? " Nothing shares its memory." : "")),
    section("Shares memory with", sharers, sharerRow, { first: 10 }),
    section("Used by", resource.cells, userRow),
    barrierSection(resource.barriers),
    targetSection(steps.flatMap((step) => step.targets.filter(isTarget))),
  ];
}

const culledSection = (first) =>
  section("Culled", culled, (pass) => [row(pass, pass.kind), reason(pass.why[0])], { first });

function slowestSection(first) {
  const timed = passes.filter(timeOf).sort((a, b) => timeOf(b) - timeOf(a));
  return section(`Slowest on the ${clock.toUpperCase()}`, timed, (pass) => row(pass, formatTime(timeOf(pass))), { first });
}

function framePanel() {
  const tile = (picture) => button("", () => go(picture.resource), image(picture), nameOf(picture.resource));
  const shown = pictures.filter((picture) => picture.source).sort((a, b) => a.pass.from - b.pass.from);
  return [
    element("p.muted", "Click a pass, a resource, a barrier or a block of memory for the reasons behind it."),
    section("Contents", shown, tile, { first: 15, selector: "div.gallery" }),
    slowestSection(5),
    peakStep && section(`Alive at the peak, in step ${peakStep.index}`, aliveIn(peakStep), sizeRow, { first: 8 }),
    culledSection(3),
  ];
}

function searchPanel(found) {
  const note = (item) => item.origin ?? (item.step < 0 ? "culled" : `step ${item.step}`);
  const title = plural(found.length, "match", "matches");
  return section(title, found, (item) => row(item, note(item))) ?? element("p.muted", "Nothing matches.");
}

function showPanel(content) {
  const panel = document.getElementById("panel");
  panel.replaceChildren(element("div", content));
  panel.scrollTop = 0;
}

function showDetails(item) {
  showPanel(item ? { pass: passPanel, step: stepPanel, resource: resourcePanel }[item.type](item) : framePanel());
}

function describeHit({ item, resource }) {
  const uses = item.uses?.filter((use) => use.resource === resource).slice(0, 8) ?? [];
  const facts = {
    pass: () => [item.kind, item.step < 0 ? "culled" : `step ${item.step}`, timeOf(item) && formatTime(timeOf(item))],
    step: () => [plural(item.barriers.length, "barrier"), plural(item.passes.length, "pass", "passes"),
      `${formatBytes(alive[item.index])} alive`],
    resource: () => [item.origin, item.shape, item.memory && formatBytes(item.memory.size)],
  }[item.type]();
  return [
    element("b", nameOf(item)),
    element("div.muted", facts.filter(Boolean).join(" · ")),
    uses.map((use) => element("div", accessMark(use.access), " ", nameOf(resource), `: ${describeUse(use)}`)),
  ];
}

function showHeading() {
  const { stats } = frame;
  const list = (title, items, note) => () => showPanel(section(title, items, (item) => row(item, note(item))));
  const physical = steps.filter((step) => step.passes.length && step.kind !== "plain");
  const batches = steps.filter((step) => step.barriers.length);
  const timed = passes.filter(timeOf);
  const total = clock === "gpu"
    ? maximum(timed, ({ time }) => time.start + time.gpu)
    : timed.reduce((sum, pass) => sum + timeOf(pass), 0);
  const figures = [
    [formatCount(stats.passes), "passes run", `${formatCount(culled.length)} culled`,
      () => showPanel(culledSection(PAGE) ?? element("p.muted", "No pass is culled."))],
    [formatCount(stats.physical_passes), "physical passes", `on ${plural(queues.length, "queue")}`,
      list("Physical passes", physical, (step) => plural(step.passes.length, "pass", "passes"))],
    [formatCount(stats.barrier_batches), "barrier batches", plural(stats.barriers, "barrier"),
      list("Barrier batches", batches, (step) => plural(step.barriers.length, "barrier"))],
    [formatBytes(stats.transient_bytes), "transient", `${formatBytes(stats.unaliased_bytes)} without aliasing`,
      () => go(peakStep)],
    total && [formatTime(total), clock.toUpperCase(), `longest pass ${formatTime(longestTime)}`,
      () => showPanel(slowestSection(PAGE))],
  ];
  document.title = `${visible(frame.title)} · frame report`;
  document.getElementById("title").textContent = visible(frame.title);
  document.getElementById("subtitle").textContent =
    [`Device: ${visible(frame.device)}`, `${frame.schedule} schedule`, ...frame.switches].join(" · ");
  document.getElementById("figures").append(...figures.filter(Boolean).map(([value, unit, note, action]) =>
    button(".figure", action, element("b", value), unit, element("small", note))));
}
