/** The import rules of docs/architecture.md. Imports of types count too, except where a rule is about loading. */

const PHYSICS = 'src/(lattice|fem|nbody)/';
const BACK_ENDS = 'src/compute/(cuda|webgpu|cpu)/';
const LEAVES = ['src/stats/', 'src/formula/', 'src/io/', 'src/version\\.ts$'];

/** From the top down. A layer imports only from those below it, and from the leaves. */
const LAYERS = [
  ['cli/', 'bench/'],
  ['api/', 'runners/', 'src/client/'],
  ['src/platform/'],
  ['src/kinds/'],
  [PHYSICS],
  ['src/linalg/'],
  ['src/compute/'],
];

const within = (folders) => folders.map((folder) => `^${folder}`);
const packages = (...names) => `(^|/)node_modules/(${names.join('|')})/`;
const forbid = (name, from, to) => ({ name, severity: 'error', from, to });

const oneWay = LAYERS.slice(1).map((layer, above) =>
  forbid('imports-run-one-way', { path: within(layer) }, { path: within(LAYERS.slice(0, above + 1).flat()) }),
);

module.exports = {
  forbidden: [
    ...oneWay,
    forbid(
      'api-runners-and-client-are-apart',
      { path: '^(api|runners|src/client)/' },
      { path: '^(api|runners|src/client)/', pathNot: '^$1/' },
    ),
    forbid('benchmarks-know-no-command', { path: '^bench/' }, { path: '^cli/' }),
    forbid('leaves-import-no-layer', { path: within(LEAVES) }, { path: within(LAYERS.flat()) }),
    forbid(
      'physics-folders-are-apart',
      { path: `^${PHYSICS}` },
      { path: `^${PHYSICS}`, pathNot: '^src/$1/' },
    ),
    forbid(
      'physics-only-through-kinds',
      { path: '^(api|runners|src/platform|src/client)/' },
      { path: within([PHYSICS, 'src/linalg/']) },
    ),
    forbid(
      'physics-knows-no-database',
      { path: within([...LAYERS.slice(3).flat(), ...LEAVES]) },
      { path: packages('pg', '@prisma', 'bullmq', 'ioredis', 'fastify', '@fastify') },
    ),
    forbid(
      'back-ends-load-on-demand',
      { pathNot: `^${BACK_ENDS}` },
      { path: `^${BACK_ENDS}`, dynamic: false, dependencyTypesNot: ['type-only'] },
    ),
    forbid(
      'back-ends-load-each-other-on-demand',
      { path: `^${BACK_ENDS}` },
      {
        path: `^${BACK_ENDS}`,
        pathNot: '^src/compute/$1/',
        dynamic: false,
        dependencyTypesNot: ['type-only'],
      },
    ),
    // With the two rules above, this keeps native libraries out of everything that the API loads.
    forbid(
      'native-libraries-only-in-back-ends',
      { pathNot: [`^${BACK_ENDS}`, '^src/compute/ranks/shim\\.ts$'] },
      { path: packages('koffi', 'webgpu') },
    ),
    forbid('api-opens-no-device', { path: '^api/' }, { path: `^(${BACK_ENDS}|src/compute/open\\.ts$)` }),
    forbid(
      'the-dashboard-shares-only-types',
      { path: '^api/web/' },
      { pathNot: ['^api/web/', packages('uplot', 'yaml')], dependencyTypesNot: ['type-only'] },
    ),
    forbid('only-a-browser-loads-the-dashboard', { pathNot: '^api/web/' }, { path: '^api/web/' }),
    // A device and its arrays name each other's types, which loads nothing.
    forbid('no-cycles', {}, { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } }),
    forbid('no-tests-in-the-product', {}, { path: '^test/' }),
    forbid(
      'no-development-packages',
      {},
      { dependencyTypes: ['npm-dev'], dependencyTypesNot: ['type-only'] },
    ),
    forbid('no-undeclared-packages', {}, { dependencyTypes: ['npm-no-pkg', 'npm-unknown'] }),
    forbid('no-unresolved-imports', {}, { couldNotResolve: true }),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    exclude: { path: '^src/platform/store/generated/' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
};
