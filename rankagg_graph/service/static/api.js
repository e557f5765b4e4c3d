// Requests to the service. Paths are relative, so the page also works under a proxy's sub-path.

export function urlOf(path, parameters = {}) {
  // Built from its parts, as fetch refuses a URL that inherits a password from the address bar.
  const base = location.origin + location.pathname;
  return `${base}${path}?${new URLSearchParams(parameters)}`;
}

export class RunGone extends Error {}

export async function ask(path, parameters, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const reply = await fetch(urlOf(path, parameters), body ? post : {});
  const content = await reply.json();
  if (reply.ok) return content;
  throw new (reply.status === 410 ? RunGone : Error)(content.description);
}

// Every request about a network names its run, so the page never shows parts of two.
export function runOf({ id, run }) {
  return {
    ask: (path, parameters, body) => ask(`networks/${id}/${path}`, { ...parameters, run }, body),
    tiles: (measure) => urlOf(`networks/${id}/tiles/{z}/{x}/{y}.mvt`, { measure, run }),
  };
}
