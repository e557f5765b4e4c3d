// The contents of the side panel and the legend, from the service's replies.

import { legendEntries } from "./colours.js";
import { amount, count, element, moment, words } from "./dom.js";

const NAMED_CUT_OFF = 12;

const paragraphs = (sentences) => sentences.map((sentence) => element("p", {}, sentence));
const quiet = (tag, text) => element(tag, { className: "quiet" }, text);

export function nodeRows(nodes, onChoose) {
  if (!nodes.length) return [quiet("li", "No node matches.")];
  return nodes.map(({ id, name, rank, score }) => {
    const title = name ? element("span", {}, `${name} `, quiet("span", id)) : element("span", {}, id);
    const cells = [element("span", { className: "rank" }, count(rank)), title, quiet("span", `×${amount(score)}`)];
    return element("li", {}, element("button", { className: "row", onclick: () => onChoose(id) }, ...cells));
  });
}

export function changeReport(changes) {
  if (!changes) return [quiet("p", "This is the first run.")];
  return changes.sentences.length ? paragraphs(changes.sentences) : [quiet("p", "Nothing has changed.")];
}

export function legend(breaks) {
  return legendEntries(breaks).map(({ colour, text }) =>
    element("li", {}, element("span", { className: "swatch", style: { background: colour } }), text),
  );
}

export function nodeDetails(node, history, { onBack, onFail }) {
  const [consequence, ...reasons] = node.sentences;
  const runs = history.map(({ finished, rank, published }) =>
    element(
      "tr",
      {},
      element("td", {}, moment(finished) + (published ? " (shown)" : "")),
      element("td", {}, rank ? `rank ${count(rank)}` : "absent"),
    ),
  );
  return [
    element("button", { className: "back", onclick: onBack }, "← All nodes"),
    element("h3", {}, node.name ?? node.id),
    quiet("p", `Node ${node.id} · rank ${count(node.rank)} · score ${amount(node.score)}`),
    element("p", {}, consequence),
    element("button", { className: "primary", onclick: onFail }, "Fail this node"),
    element("h2", {}, "Its score is the product of"),
    ...factorBars(node.factors),
    ...reasons.map((reason) => quiet("p", reason)),
    element("h2", {}, "Rank over time"),
    element("table", {}, ...runs),
  ];
}

export function failureReport(failed, impact, onRestore) {
  const { cut_off: cutOff, cut_off_count: total, demand_lost: lost, demand_share: share } = impact;
  const named = cutOff.slice(0, NAMED_CUT_OFF).join(", ") + (total > NAMED_CUT_OFF ? ", …" : "");
  return [
    element("h2", {}, `Failed: node ${failed.join(", node ")}`),
    ...paragraphs([
      total ? `${count(total)} ${total === 1 ? "node is" : "nodes are"} cut off: ${named}` : "No other node is cut off.",
      lost
        ? `A demand of ${amount(lost)} is lost, ${amount(100 * share)}% of all.`
        : `Pairs that can no longer reach each other: ${count(impact.pairs_lost)}.`,
    ]),
    element("button", { onclick: onRestore }, "Restore all"),
  ];
}

// On a logarithmic scale, so that ×2 and ×½ are equally long.
function factorBars(factors) {
  const sorted = Object.entries(factors).sort(([, one], [, other]) => other - one);
  const longest = Math.max(0.1, ...sorted.map(([, factor]) => Math.abs(Math.log(factor))));
  return sorted.map(([measure, factor]) => {
    const width = `${(50 * Math.abs(Math.log(factor))) / longest}%`;
    const bar = element("span", { className: factor < 1 ? "bar lowers" : "bar", style: { width } });
    return element(
      "div",
      { className: "factor" },
      element("span", {}, words(measure)),
      element("span", { className: "track" }, bar),
      element("span", {}, `×${amount(factor)}`),
    );
  });
}
