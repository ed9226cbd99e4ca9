// Projects the world's map while building, so that the bundle holds only SVG paths.
import { geoNaturalEarth1, geoPath } from "d3-geo";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { feature } from "topojson-client";

const width = 960;
const height = 430;
/** A place with fewer square pixels also gets a dot. */
const smallest = 24;
/** The atlas gives these no number. Visitors from there are located under these codes. */
const unnumbered = new Map([
  ["Kosovo", "XK"],
  ["Somaliland", "SO"],
  ["N. Cyprus", "CY"],
]);

/** @param {string} scale */
function places(scale) {
  const atlas = JSON.parse(readFileSync(`node_modules/world-atlas/countries-${scale}.json`, "utf8"));
  const { features } = feature(atlas, /** @type {import("topojson-specification").GeometryCollection} */ (atlas.objects.countries));
  return features.flatMap((shape) => {
    const code = shape.id ? new Intl.Locale(`und-${shape.id}`).region : unnumbered.get(shape.properties?.name);
    return code && code !== "AQ" ? [{ code, shape }] : [];
  });
}

function draw() {
  const large = places("110m");
  const projection = geoNaturalEarth1().rotate([-11, 0]);
  projection.fitSize([width, height], { type: "FeatureCollection", features: large.map(({ shape }) => shape) });
  const path = geoPath(projection).digits(1);
  /** @type {Record<string, string>} */
  const outlines = {};
  for (const { code, shape } of large) outlines[code] = (outlines[code] ?? "") + path(shape);

  /** @type {Record<string, number[]>} */
  const dots = {};
  for (const { code, shape } of places("10m")) {
    if (code in dots || large.some((place) => place.code === code && path.area(place.shape) >= smallest)) continue;
    const { geometry } = shape;
    const rings = geometry.type === "MultiPolygon" ? geometry.coordinates.flat() : geometry.type === "Polygon" ? geometry.coordinates : [];
    const [x, y] = path.centroid({ type: "MultiPoint", coordinates: rings.toSorted((a, b) => b.length - a.length)[0] ?? [] });
    // Hong Kong's dot would cover Macao's.
    if (x) dots[code] = [Math.round(x) - (code === "MO" ? 8 : 0), Math.round(y)];
  }
  return { width, height, outlines, dots };
}

/** @type {import("esbuild").Plugin} */
export const world = {
  name: "world",
  setup(build) {
    // With a path inside the package, its licence joins the bundle's.
    build.onResolve({ filter: /^world-map$/ }, () => ({ path: resolve("node_modules/world-atlas/world-map") }));
    build.onLoad({ filter: /world-map$/ }, () => ({ contents: JSON.stringify(draw()), loader: "json" }));
  },
};
