// The MapLibre map: a network's tiles, and marks for the chosen, failed and cut-off nodes.

import { communityColour, look } from "./colours.js";
import { count } from "./dom.js";

const FAILURE = "#1d4ed8";
const MARKS = {
  cutOff: { "circle-radius": 4.5, "circle-color": FAILURE, "circle-stroke-color": "white", "circle-stroke-width": 1 },
  failed: { "circle-radius": 8, "circle-color": "#111", "circle-stroke-color": FAILURE, "circle-stroke-width": 3 },
  chosen: { "circle-radius": 13, "circle-opacity": 0, "circle-stroke-color": "#111", "circle-stroke-width": 2 },
};
const REACH = 7; // Pixels within which a click finds a node.

const points = (positions) => ({ type: "MultiPoint", coordinates: positions.filter(([x]) => x !== null) });

export class NetworkMap {
  #map;
  #basemap;
  #loaded;

  constructor(container, { onChoose, onError }) {
    this.#basemap = container.dataset.basemap;
    const map = (this.#map = new maplibregl.Map({
      container,
      style: { version: 8, sources: {}, layers: [] },
      attributionControl: false,
      dragRotate: false,
      renderWorldCopies: false,
      maxZoom: 22,
    }));
    map.addControl(new maplibregl.NavigationControl({ showCompass: false }));
    map.touchZoomRotate.disableRotation();
    this.#loaded = map.once("style.load").then(() => this.#addMarks());

    const label = new maplibregl.Popup({ closeButton: false, closeOnClick: false, offset: 10 });
    map.on("mousemove", ({ point }) => {
      const node = this.#nodeAt(point);
      map.getCanvas().style.cursor = node ? "pointer" : "";
      if (!node) return label.remove();
      const { id, name, rank } = node.properties;
      label.setLngLat(node.geometry.coordinates).setText(`${name ?? id}, rank ${count(rank)}`).addTo(map);
    });
    map.on("mouseout", () => label.remove());
    map.on("click", ({ point }) => {
      const node = this.#nodeAt(point);
      if (node) onChoose(node.properties.id);
    });
    map.on("error", ({ error, sourceId }) => sourceId === "network" && onError(error));
    map.on("idle", () => (container.ariaBusy = String(!map.getSource("network"))));
    map.on("dataloading", () => (container.ariaBusy = "true"));
  }

  async frame({ bounds, drawing }) {
    await this.#loaded;
    const map = this.#map;
    this.#remove("network", ["links", "nodes"]);
    this.#remove("basemap", ["basemap"]);
    map.fitBounds(bounds, { padding: 50, maxZoom: 18, animate: false });
    if (this.#basemap && drawing === "earth") {
      map.addSource("basemap", { type: "raster", tiles: [this.#basemap], tileSize: 256, maxzoom: 19 });
      const paint = { "raster-saturation": -0.8, "raster-opacity": 0.6 };
      map.addLayer({ id: "basemap", type: "raster", source: "basemap", paint }, "cutOff");
    }
  }

  colour(tileSet, tiles, measure) {
    const map = this.#map;
    const { nodes, links } = tileSet.scales[measure] ?? {};
    // A large network has smaller marks until the map is zoomed in on it.
    const whole = map.cameraForBounds(tileSet.bounds).zoom;
    const scaled = (size) => ["interpolate", ["linear"], ["zoom"], whole, ["*", tileSet.markScale, size], whole + 5, ["*", 1.3, size]];
    this.#remove("network", ["links", "nodes"]);
    map.addSource("network", { type: "vector", tiles: [tiles], maxzoom: tileSet.maxzoom });
    const add = (id, type, paint, layout = {}) =>
      map.addLayer({ id, type, source: "network", "source-layer": id, paint, layout }, "cutOff");
    add(
      "links",
      "line",
      { "line-color": look(measure, links, "colour"), "line-width": scaled(look(measure, links, "width")) },
      { "line-cap": "round" },
    );
    add("nodes", "circle", {
      "circle-color": nodes ? look(measure, nodes, "colour") : communityColour(),
      "circle-radius": scaled(nodes ? look(measure, nodes, "radius") : 4.5),
      "circle-stroke-color": "white",
      "circle-stroke-width": scaled(0.6),
    });
  }

  mark(kind, positions) {
    this.#map.getSource(kind).setData(points(positions));
  }

  bringIntoView(position) {
    if (position[0] !== null && !this.#map.getBounds().contains(position)) this.#map.easeTo({ center: position });
  }

  #addMarks() {
    for (const [id, paint] of Object.entries(MARKS)) {
      this.#map.addSource(id, { type: "geojson", data: points([]), maxzoom: 22 });
      this.#map.addLayer({ id, type: "circle", source: id, paint });
    }
  }

  #remove(source, layers) {
    if (!this.#map.getSource(source)) return;
    layers.forEach((layer) => this.#map.removeLayer(layer));
    this.#map.removeSource(source);
  }

  #nodeAt({ x, y }) {
    if (!this.#map.getLayer("nodes")) return undefined;
    const find = (where) => this.#map.queryRenderedFeatures(where, { layers: ["nodes"] })[0];
    return find([x, y]) ?? find([[x - REACH, y - REACH], [x + REACH, y + REACH]]);
  }
}
