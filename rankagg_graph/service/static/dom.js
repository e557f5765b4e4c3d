// Ids and names are the user's data. They enter the page only through `append`, and so stay text.

export const byId = (id) => document.getElementById(id);

export function element(tag, { style, ...properties } = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  Object.assign(made.style, style);
  made.append(...children);
  return made;
}

export function say(id, text) {
  Object.assign(byId(id), { textContent: text ?? "", hidden: !text });
}

export const count = (value) => value.toLocaleString("en");
export const amount = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });
export const moment = (text) => new Date(text).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
export const words = (measure) => measure.replaceAll("_", " ");
