/** A slow, plain twin of the readers' arithmetic: a random SU(3) field as matrices of [re, im] pairs. */
import { seededNormals } from '../../support/seeded-normals.js';

const INDICES = [0, 1, 2];
const add = ([a, b], [c, d]) => [a + c, b + d];
const times = ([a, b], [c, d]) => [a * c - b * d, a * d + b * c];
const matrix = (entry) => INDICES.map((i) => INDICES.map((j) => entry(i, j)));
const product = (u, v) => matrix((i, j) => INDICES.map((k) => times(u[i][k], v[k][j])).reduce(add));
const dagger = (u) => matrix((i, j) => [u[j][i][0], -u[j][i][1]]);
const trace = (u) => (u[0][0][0] + u[1][1][0] + u[2][2][0]) / 3;
const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;

/** A product of three SU(2) rotations, one in each pair of colours. */
function randomLink(normal) {
  const rotations = INDICES.map((p) => {
    const q = (p + 1) % 3;
    const raw = [1 + normal(), normal(), normal(), normal()];
    const [a, b, c, d] = raw.map((part) => part / Math.hypot(...raw));
    const u = matrix((i, j) => [i === j ? 1 : 0, 0]);
    u[p][p] = [a, b];
    u[p][q] = [c, d];
    u[q][p] = [-c, d];
    u[q][q] = [a, -b];
    return u;
  });
  return rotations.reduce(product);
}

/** Every combination of coordinates below `extents`, the first running fastest. */
export function sitesOf(extents) {
  return extents.reduce(
    (sites, extent) =>
      Array.from({ length: extent }, (_, last) => sites.map((site) => [...site, last])).flat(),
    [[]],
  );
}

export function randomField(lattice, seed = 1, { open = false } = {}) {
  const normal = seededNormals(seed);
  const sites = sitesOf(lattice);
  const isCut = (site, mu) => open && mu === 3 && site[3] === lattice[3] - 1;
  const linksAt = (site) =>
    [0, 1, 2, 3].map((mu) => (isCut(site, mu) ? matrix(() => [0, 0]) : randomLink(normal)));
  const links = new Map(sites.map((site) => [`${site}`, linksAt(site)]));
  const link = (site, mu) => links.get(`${site}`)[mu];
  const shift = (site, mu, by) => site.with(mu, (site[mu] + by + lattice[mu]) % lattice[mu]);

  const planes = sitesOf([4, 4]).filter(([mu, nu]) => mu < nu);
  const loop = (site, [mu, nu]) =>
    [
      link(site, mu),
      link(shift(site, mu, 1), nu),
      dagger(link(shift(site, nu, 1), mu)),
      dagger(link(site, nu)),
    ].reduce(product);
  const inOrder = [...links.values()].flat();
  const numbers = Float64Array.from(inOrder.flat(3));
  const perSlice = numbers.length / lattice[3];

  return {
    lattice,
    link,
    shift,
    links: inOrder,
    numbers,
    step: 10,
    plaquette: mean(sites.flatMap((site) => planes.map((plane) => trace(loop(site, plane))))),
    linkTrace: mean(inOrder.map(trace)),
    async *slices() {
      for (let t = 0; t < lattice[3]; t++) yield numbers.subarray(t * perSlice, (t + 1) * perSlice);
    },
  };
}
