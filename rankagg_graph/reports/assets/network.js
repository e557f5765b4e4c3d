// The report's map, finder and sortable table. Users' text enters the page as textContent only.

const byId = (id) => document.getElementById(id);
const { ids, names, ranks, scores, x, y, links, closed, bands } = JSON.parse(byId("network").textContent);
const bestFirst = [...ids.keys()].sort((a, b) => ranks[a] - ranks[b]);
const label = (node) => (names[node] ? `${ids[node]} (${names[node]})` : ids[node]);
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
let chosen = bestFirst[0];

// The map. A node is drawn at view.scale * (x, y) + (view.left, view.top).

const MARGIN = 36;
const LABELLED = 10;
const REACH = 12;
const MOST_FOR_LIVE_DRAWING = 10_000;
const MOST_ZOOM = 5_000;

const canvas = byId("map");
const pen = canvas.getContext("2d");
const [spanX, spanY] = [x, y].map((values) => values.reduce((a, b) => Math.max(a, b)));
const members = bands.map(() => []);
for (const node of bestFirst) members[bands.findIndex(([last]) => ranks[node] <= last)].push(node);

let view, whole, width, height, lastDrawn, pendingDraw;
const screenX = (node) => view.scale * x[node] + view.left;
const screenY = (node) => view.scale * y[node] + view.top;
const isVisible = (node) => Math.abs(screenX(node) - width / 2) < width / 2 + REACH
  && Math.abs(screenY(node) - height / 2) < height / 2 + REACH;
const centredOn = (midX, midY, scale) => ({ scale, left: width / 2 - scale * midX, top: height / 2 - scale * midY });

function fit() {
  ({ width, height } = canvas.getBoundingClientRect());
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  pen.scale(devicePixelRatio, devicePixelRatio);
  const scale = Math.min((width - 2 * MARGIN) / (spanX || 1), (height - 2 * MARGIN) / (spanY || 1));
  view = whole = centredOn(spanX / 2, spanY / 2, scale);
  draw();
}

function draw() {
  const radius = clamp(70 * Math.sqrt(view.scale / whole.scale / ids.length), 0.5, 5);
  pen.clearRect(0, 0, width, height);
  drawLinks(links, clamp(radius / 3, 0.4, 1.5), []);
  drawLinks(closed, 1, [3, 3]);
  for (let band = bands.length - 1; band >= 0; band--) {
    drawNodes(members[band], radius * [2.1, 1.5, 1.15, 0.9, 0.8][band], bands[band][1]);
  }
  const leaders = bestFirst.slice(0, LABELLED);
  drawNodes(leaders.filter((node) => ranks[node] <= bands[0][0]), Math.max(2.1 * radius, 4), bands[0][1]);
  drawRing(chosen, Math.max(2.1 * radius, 4) + 4);
  drawLabels([chosen, ...leaders], Math.max(2.1 * radius, 4) + 7);
  if (ids.length > MOST_FOR_LIVE_DRAWING) {
    lastDrawn = { view, image: new OffscreenCanvas(canvas.width, canvas.height) };
    lastDrawn.image.getContext("2d").drawImage(canvas, 0, 0);
  }
}

function drawLinks(ends, lineWidth, dashes) {
  Object.assign(pen, { strokeStyle: "#a9b6c5", lineWidth });
  pen.setLineDash(dashes);
  for (let end = 0; end < ends.length; end += 2) {
    const [x0, x1] = [screenX(ends[end]), screenX(ends[end + 1])];
    const [y0, y1] = [screenY(ends[end]), screenY(ends[end + 1])];
    if (Math.max(x0, x1) < 0 || Math.min(x0, x1) > width || Math.max(y0, y1) < 0 || Math.min(y0, y1) > height) continue;
    // One path a link: a single path of many thousands is far slower to rasterise.
    pen.beginPath();
    pen.moveTo(x0, y0);
    pen.lineTo(x1, y1);
    pen.stroke();
  }
  pen.setLineDash([]);
}

function drawNodes(nodes, radius, colour) {
  Object.assign(pen, { fillStyle: colour, strokeStyle: "white", lineWidth: 1 });
  for (const node of nodes.filter(isVisible).reverse()) {
    if (radius < 1) {
      pen.fillRect(screenX(node) - radius, screenY(node) - radius, 2 * radius, 2 * radius);
      continue;
    }
    circle(node, radius);
    pen.fill();
    if (radius > 3) pen.stroke();
  }
}

function drawRing(node, radius) {
  Object.assign(pen, { strokeStyle: "#1c2430", lineWidth: 2 });
  circle(node, radius);
  pen.stroke();
}

function circle(node, radius) {
  pen.beginPath();
  pen.arc(screenX(node), screenY(node), radius, 0, 2 * Math.PI);
}

/** In order of precedence: a label that would cover an earlier one is left out. */
function drawLabels(nodes, offset) {
  Object.assign(pen, { font: "600 12px system-ui, sans-serif", textBaseline: "middle", lineJoin: "round" });
  Object.assign(pen, { fillStyle: "#1c2430", strokeStyle: "white", lineWidth: 4 });
  const taken = [];
  for (const node of nodes.filter(isVisible)) {
    const text = (names[node] || ids[node]).slice(0, 28);
    const length = pen.measureText(text).width;
    const left = screenX(node) + (screenX(node) + offset + length < width ? offset : -offset - length);
    const box = { left, right: left + length, middle: screenY(node) };
    if (taken.some((old) => old.left < box.right && box.left < old.right && Math.abs(old.middle - box.middle) < 15)) continue;
    taken.push(box);
    pen.strokeText(text, left, box.middle);
    pen.fillText(text, left, box.middle);
  }
}

/** A large network slides as a picture, and is drawn afresh once the hand rests. */
function moveTo(next) {
  view = next;
  if (!lastDrawn) return draw();
  const grown = view.scale / lastDrawn.view.scale;
  const [left, top] = ["left", "top"].map((side) => view[side] - grown * lastDrawn.view[side]);
  pen.clearRect(0, 0, width, height);
  pen.drawImage(lastDrawn.image, left, top, grown * width, grown * height);
  clearTimeout(pendingDraw);
  pendingDraw = setTimeout(draw, 150);
}

function zoom(factor, atX = width / 2, atY = height / 2) {
  const scale = clamp(view.scale * factor, whole.scale / 2, whole.scale * MOST_ZOOM);
  const grown = scale / view.scale;
  moveTo({ scale, left: atX - grown * (atX - view.left), top: atY - grown * (atY - view.top) });
}

function nodeAt({ offsetX, offsetY }) {
  let [nearest, least] = [undefined, REACH ** 2];
  for (const node of bestFirst) {
    const squared = (screenX(node) - offsetX) ** 2 + (screenY(node) - offsetY) ** 2;
    if (squared < least) [nearest, least] = [node, squared];
  }
  return nearest;
}

function showTip(event) {
  const [tip, node] = [byId("tip"), nodeAt(event)];
  tip.textContent = node === undefined ? "" : `${label(node)}: rank ${ranks[node].toLocaleString("en")}`;
  tip.style.left = `${clamp(event.offsetX + 12, 0, width - tip.offsetWidth)}px`;
  tip.style.top = `${Math.max(event.offsetY - 30, 0)}px`;
  canvas.style.cursor = node === undefined ? "" : "pointer";
}

let grip;
canvas.onpointerdown = (event) => {
  canvas.setPointerCapture(event.pointerId);
  grip = { view, x: event.offsetX, y: event.offsetY, moved: false };
};
canvas.onpointermove = (event) => {
  if (!grip) return showTip(event);
  const [right, down] = [event.offsetX - grip.x, event.offsetY - grip.y];
  grip.moved ||= Math.hypot(right, down) > 4;
  if (grip.moved) moveTo({ ...grip.view, left: grip.view.left + right, top: grip.view.top + down });
};
canvas.onpointerup = (event) => {
  const node = grip && !grip.moved ? nodeAt(event) : undefined;
  if (node !== undefined) choose(node);
  grip = undefined;
};
canvas.onpointerleave = canvas.onpointercancel = () => {
  byId("tip").textContent = "";
  grip = undefined;
};
canvas.onwheel = (event) => {
  event.preventDefault();
  zoom(event.deltaY < 0 ? 1.25 : 0.8, event.offsetX, event.offsetY);
};
byId("zoom-in").onclick = () => zoom(2);
byId("zoom-out").onclick = () => zoom(0.5);
byId("zoom-fit").onclick = () => moveTo(whole);

// The panel beside the map.

const rows = [...byId("top").tBodies[0].rows];
const textIn = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });

function describe(node) {
  const explanation = byId("why").querySelector(`[data-node="${node}"]`);
  const heading = textIn("h3", `${ranks[node].toLocaleString("en")}. ${label(node)}`);
  const body = explanation
    ? [textIn("p", explanation.querySelector("summary span").textContent), explanation.lastChild.cloneNode(true)]
    : [textIn("p", `Its score is ${scores[node]} times the typical node's. For the reasons, run rankagg explain.`)];
  byId("chosen").replaceChildren(heading, ...body);
  for (const row of rows) row.classList.toggle("chosen", Number(row.dataset.node) === node);
}

function choose(node) {
  chosen = node;
  describe(node);
  if (!isVisible(node)) view = centredOn(x[node], y[node], view.scale);
  draw();
}

byId("find").oninput = ({ target: { value } }) => {
  const wanted = value.trim().toLowerCase();
  const found = ids.includes(value)
    ? ids.indexOf(value)
    : bestFirst.find((node) => label(node).toLowerCase().includes(wanted));
  if (found === undefined) byId("chosen").replaceChildren(textIn("p", "No node has that id or name."));
  else choose(found);
};

// The table.

for (const row of rows) {
  row.onclick = () => {
    choose(Number(row.dataset.node));
    canvas.scrollIntoView({ behavior: "smooth", block: "nearest" });
  };
}

const headings = [...byId("top").tHead.rows[0].cells];
const byText = new Intl.Collator("en", { numeric: true }).compare;
const numberIn = (cell) => (Number.isNaN(Number(cell.dataset.value)) ? -Number.MAX_VALUE : Number(cell.dataset.value));

function sortBy(heading) {
  const column = heading.cellIndex;
  const compare = heading.classList.contains("number")
    ? (a, b) => numberIn(a.cells[column]) - numberIn(b.cells[column])
    : (a, b) => byText(a.cells[column].textContent, b.cells[column].textContent);
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of headings) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  byId("top").tBodies[0].append(...rows.toSorted((a, b) => sign * compare(a, b)));
}

for (const heading of headings) heading.onclick = () => sortBy(heading);
headings[0].ariaSort = "ascending";

describe(chosen);
new ResizeObserver(fit).observe(canvas);
