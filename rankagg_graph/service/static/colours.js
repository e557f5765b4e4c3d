// How a measure looks: MapLibre expressions for the layers, and the legend that explains them.

import { amount } from "./dom.js";

const CLASSES = [
  { colour: "#b4bfca", radius: 2.2, width: 0.8, share: "lower half" },
  { colour: "#f7c566", radius: 3, width: 1.2, share: "top 50%" },
  { colour: "#fb8b3c", radius: 4, width: 1.8, share: "top 20%" },
  { colour: "#e02a25", radius: 5.5, width: 2.6, share: "top 5%" },
  { colour: "#800026", radius: 7.5, width: 3.4, share: "top 1%" },
];
const COMMUNITIES = ["#4e79a7", "#f28e2b", "#e15759", "#76b7b2", "#59a14f", "#edc948", "#b07aa1", "#ff9da7", "#9c755f"];

// `breaks` is null where the layer does not have the measure.
export function look(measure, breaks, property) {
  if (!breaks) return CLASSES[0][property];
  const value = ["number", ["get", measure], 0];
  const cases = breaks.map((limit, index) => [[">", value, limit], CLASSES[index + 1][property]]);
  return ["case", ...cases.reverse().flat(), CLASSES[0][property]];
}

export function communityColour() {
  const cases = COMMUNITIES.flatMap((colour, index) => [index, colour]);
  return ["match", ["%", ["get", "community"], COMMUNITIES.length], ...cases, CLASSES[0].colour];
}

// Ties can make two breaks equal, which leaves the class between them empty.
export function legendEntries(breaks) {
  if (!breaks) return [];
  const entries = breaks.flatMap((limit, index) => {
    const { colour, share } = CLASSES[index + 1];
    return limit === breaks[index + 1] ? [] : [{ colour, text: `above ${amount(limit)} (${share})` }];
  });
  return [...entries.reverse(), { colour: CLASSES[0].colour, text: `up to ${amount(breaks[0])}` }];
}
