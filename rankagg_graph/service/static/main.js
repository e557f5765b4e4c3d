// The page's state, and what each action does to it.

import { RunGone, ask, runOf } from "./api.js";
import { byId, count, moment, say, words } from "./dom.js";
import { NetworkMap } from "./network_map.js";
import * as panels from "./panels.js";

const POLL_MILLISECONDS = 10_000;
const LISTED = 12;
const DRAWINGS = {
  plane: "The coordinates are drawn on a plane, not at a place on Earth.",
  layout: "The network has no coordinates: this is a layout.",
};

const markScale = (nodes) => Math.min(1, (500 / nodes) ** 0.15);

// The network on show. Each action keeps its own reference, and stops if another has taken its place.
let shown = null;

const guarded = (action) => async (...values) => {
  say("problem", null);
  try {
    await action(...values);
  } catch (error) {
    if (error instanceof RunGone) await refresh();
    else say("problem", error.message);
  }
};

// Replies can overtake each other: only the last request of a kind may change the page.
const turns = {};
function takeTurn(kind) {
  const [turn, view] = [(turns[kind] = Symbol()), shown];
  return () => turns[kind] === turn && shown === view;
}

const refresh = guarded(async () => {
  const { networks } = await ask("networks");
  if (!networks.length) throw new Error("No network has published scores yet. Run: rankagg rank --network NAME");
  const wanted = location.hash.slice(1) || shown?.network.id;
  const network = networks.find(({ id }) => id === wanted) ?? networks[0];
  if (byId("network").value !== network.id || byId("network").length !== networks.length) {
    byId("network").replaceChildren(...networks.map(({ id, name }) => new Option(name, id, false, id === network.id)));
  }
  if (network.run !== shown?.network.run) await show(network);
});

async function show(network) {
  const isNewNetwork = network.id !== shown?.network.id || !shown.tileSet;
  const view = (shown = { network, run: runOf(network), failed: new Map() });
  say("run", `${count(network.nodes)} nodes, ${count(network.links)} links · ranked ${moment(network.finished)}`);
  const caveats = [network.estimate?.description, network.model_changed && "The model was edited during this run."];
  say("caveat", caveats.filter(Boolean).join(" "));
  byId("search").value = "";
  try {
    const [tileSet, { changes }] = await Promise.all([view.run.ask("tiles"), view.run.ask("diff"), list()]);
    if (isNewNetwork && shown === view) await map.frame(tileSet);
    if (shown !== view) return;
    view.tileSet = { ...tileSet, markScale: markScale(network.nodes) };
    byId("changes").replaceChildren(...panels.changeReport(changes));
  } catch (error) {
    if (shown === view) shown = null; // The next poll tries again.
    throw error;
  }
  showKey(view.tileSet);
  colour();
  restore();
  back();
}

function showKey({ scales, drawing }) {
  const measures = [...Object.keys(scales), "community"];
  const earlier = byId("measure").value;
  byId("measure").replaceChildren(...measures.map((name) => new Option(words(name), name, false, name === earlier)));
  byId("drawing").textContent = DRAWINGS[drawing] ?? byId("drawing").dataset.attribution;
  byId("key").hidden = false;
}

function colour() {
  const measure = byId("measure").value;
  map.colour(shown.tileSet, shown.run.tiles(measure), measure);
  byId("legend").replaceChildren(...panels.legend(shown.tileSet.scales[measure]?.nodes));
}

async function list() {
  const isCurrent = takeTurn("list");
  const q = byId("search").value.trim();
  const { nodes } = await (q ? shown.run.ask("search", { q, limit: LISTED }) : shown.run.ask("top", { limit: LISTED }));
  if (!isCurrent()) return;
  byId("list-title").textContent = q ? "Found" : "Most critical";
  byId("list").replaceChildren(...panels.nodeRows(nodes, choose));
}

const choose = guarded(async (id) => {
  const isCurrent = takeTurn("node");
  const [explanation, { history }, { position, name }] = await Promise.all(
    ["explain", "history", "position"].map((path) => shown.run.ask(path, { node: id })),
  );
  if (!isCurrent()) return;
  const actions = { onBack: back, onFail: () => fail(id, position) };
  byId("node").replaceChildren(...panels.nodeDetails({ ...explanation, name }, history, actions));
  byId("node").hidden = false;
  byId("overview").hidden = true;
  map.mark("chosen", [position]);
  map.bringIntoView(position);
});

function back() {
  takeTurn("node");
  byId("node").hidden = true;
  byId("overview").hidden = false;
  map.mark("chosen", []);
}

// Failures add up, which is how a ring is cut.
const fail = guarded(async (id, position) => {
  const isCurrent = takeTurn("failure");
  const failed = new Map(shown.failed).set(id, position);
  const nodes = [...failed.keys()];
  const impact = await shown.run.ask("whatif", { positions: true }, { nodes });
  if (!isCurrent()) return;
  shown.failed = failed;
  byId("failures").replaceChildren(...panels.failureReport(nodes, impact, restore));
  byId("failures").hidden = false;
  map.mark("failed", [...failed.values()]);
  map.mark("cutOff", impact.positions);
});

function restore() {
  takeTurn("failure");
  shown.failed.clear();
  byId("failures").hidden = true;
  map.mark("failed", []);
  map.mark("cutOff", []);
}

const map = new NetworkMap(byId("map"), {
  onChoose: choose,
  onError: ({ status }) => (status === 410 ? refresh() : say("problem", "Part of the map did not load.")),
});
byId("network").onchange = ({ target }) => (location.hash = target.value);
byId("measure").onchange = guarded(colour);
byId("search").oninput = guarded(list);
window.onhashchange = refresh;
setInterval(refresh, POLL_MILLISECONDS);
refresh();
