/** From the spec of `structure.static` to the problem that the physics solves. */
import type { ElementMesh } from '../../fem/elements/element-mesh.js';
import { type Site, sitesOf } from '../../fem/elements/interpolation.js';
import { describeOutside } from '../../fem/mesh/describe.js';
import type { Vector } from '../../fem/mesh/vectors.js';
import { freeMotions } from '../../fem/structure/free-motions.js';
import type { Load } from '../../fem/structure/loads.js';
import type { StaticProblem } from '../../fem/structure/statics.js';
import type { SimulationContext } from '../kind.js';
import { blamed, refuse } from '../mesh/refusal.js';
import { fieldOf, pickerOf, supportedBody } from './body.js';
import { checkStaticDimension, type LoadSpec, type StaticSpec } from './static-spec.js';

const MOST_LISTED = 10;

const fieldsOf = (field: string, parts: readonly (string | number)[]) =>
  parts.map((part, axis) => fieldOf(`${field}.${axis}`, part));

function sitesInside(mesh: ElementMesh, points: readonly { field: string; point: Vector }[]): Site[] {
  const sites = sitesOf(
    mesh,
    points.map(({ point }) => point),
  );
  const outside = points.filter((_, index) => !sites[index]).slice(0, MOST_LISTED);
  refuse(outside.map(({ field, point }) => ({ field, message: describeOutside(mesh, point) })));
  return sites as Site[];
}

function spreadLoad(mesh: ElementMesh, load: LoadSpec, field: string): Load {
  const { traction, pressure = 0, force } = load;
  if (force)
    return {
      type: 'force',
      force,
      on: blamed(field, () => pickerOf(mesh, load, 'facet, edge or node').largest()),
    };
  const on = blamed(field, () => pickerOf(mesh, load, 'facet').facets());
  if (traction) return { type: 'traction', on, traction: fieldsOf(`${field}.traction`, traction) };
  if (on.some(({ isInside }) => isInside)) {
    refuse([
      {
        field,
        message:
          'has facets inside the body, where a pressure has no side to push on: give a traction, or pick the outer facets alone',
      },
    ]);
  }
  return { type: 'pressure', on, pressure: fieldOf(`${field}.pressure`, pressure) };
}

function loadsOf(mesh: ElementMesh, specs: readonly LoadSpec[]): Load[] {
  const loads = specs.map((load, index) => ({ ...load, field: `spec.loads.${index}` }));
  const atPoints = loads.flatMap(({ at, force = [], field }) =>
    at ? { field: `${field}.at`, point: at, force } : [],
  );
  return [
    ...loads.flatMap((load) => (load.at ? [] : spreadLoad(mesh, load, load.field))),
    ...sitesInside(mesh, atPoints).map((site, index): Load => ({
      type: 'point',
      site,
      force: atPoints[index]?.force ?? [],
    })),
  ];
}

export async function staticProblem(
  spec: StaticSpec,
  context: SimulationContext,
): Promise<StaticProblem & { probes: Site[] }> {
  const { body, constraints } = await supportedBody(spec, context, (dimension) =>
    checkStaticDimension(spec, dimension),
  );
  const { mesh } = body;
  const loads = loadsOf(mesh, spec.loads);
  const probes = sitesInside(
    mesh,
    spec.probes.map((point, index) => ({ field: `spec.probes.${index}`, point })),
  );
  const { description } = freeMotions(mesh, constraints.isHeld);
  if (description) refuse([{ field: 'spec.supports', message: description }]);
  return {
    body,
    constraints,
    loads,
    gravity: spec.gravity && fieldsOf('spec.gravity', spec.gravity),
    probes,
  };
}
