/** The part of `cfd.flow` that starts it from the fields of an earlier job. */
import Type from 'typebox';
import type { Earlier } from '../../fem/flow/initial.js';
import { checkIsVtu, readVtu, type Vtu } from '../../fem/formats/vtu-reader.js';
import { describeBounds } from '../../fem/mesh/describe.js';
import { type Cells, nodeCount } from '../../fem/mesh/mesh.js';
import { type Transfer, transferBetween } from '../../fem/mesh/transfer.js';
import { InputError } from '../../io/input-error.js';
import { quoted } from '../../io/quoted.js';
import { withInput } from '../inputs.js';
import type { FileReference, Inputs, SimulationContext } from '../kind.js';
import type { FlowSpec } from './spec.js';

const FIELD = 'spec.initial';
const MOST_LISTED = 20;

export const startFields = {
  file: Type.Optional(
    Type.String({
      minLength: 1,
      description:
        'A `.vtu` file of an [earlier job](flow.md#starting-from-an-earlier-job), on this mesh or another. The formulas fill in what it lacks.',
    }),
  ),
};

export function startFiles({ initial }: FlowSpec): [string, FileReference][] {
  return initial.file === undefined ? [] : [[FIELD, initial as FileReference]];
}

export async function checkStartFile({ initial }: FlowSpec, inputs: Inputs): Promise<void> {
  if (initial.file !== undefined) await withInput(inputs, FIELD, checkIsVtu);
}

const refusal = (message: string) => new InputError([{ field: `${FIELD}.file`, message }]);

function transferTo(mesh: Cells, { mesh: old }: Vtu, log: SimulationContext['log']): Transfer {
  if (old.dimension !== mesh.dimension)
    throw refusal(`is in ${old.dimension}D, and the job's mesh in ${mesh.dimension}D`);
  const transfer = transferBetween(old, mesh);
  const extents = `it spans ${describeBounds(old)}, and the job's mesh ${describeBounds(mesh)}`;
  if (transfer.missed === nodeCount(mesh)) throw refusal(`covers no node of the mesh: ${extents}`);
  if (transfer.missed > 0)
    log(
      'warning',
      `${FIELD}.file does not reach ${transfer.missed} of ${nodeCount(mesh)} nodes, which start as they would without it: ${extents}`,
    );
  return transfer;
}

/** Runs `start` with the earlier job's fields, if the spec names a file, and tells which of them it took. */
export async function withEarlier<T>(
  { initial }: FlowSpec,
  { inputs, log }: SimulationContext,
  start: (earlier: Earlier | undefined) => Promise<T>,
): Promise<T> {
  if (initial.file === undefined) return start(undefined);
  const vtu = await withInput(inputs, FIELD, readVtu);
  const transfers = new Map<Float64Array, Transfer>();
  const [taken, lacking]: [string[], string[]] = [[], []];

  function fieldOf(name: string, width: number): Float64Array | undefined {
    try {
      return vtu.field(name, width);
    } catch (error) {
      throw error instanceof InputError ? refusal(error.message) : error;
    }
  }

  const started = await start((name, width, mesh) => {
    const transfer = transfers.get(mesh.points) ?? transferTo(mesh, vtu, log);
    transfers.set(mesh.points, transfer);
    const field = fieldOf(name, width);
    (field ? taken : lacking).push(name);
    return field && transfer.carry(field);
  });
  if (taken.length === 0) {
    const names = vtu.names.slice(0, MOST_LISTED).map(quoted).join(', ') || 'none';
    throw refusal(`has none of the fields ${lacking.join(', ')} at its nodes: it has ${names}`);
  }
  log('info', `${FIELD}.file gave ${taken.join(', ')}`);
  if (lacking.length > 0)
    log('warning', `${FIELD}.file lacks ${lacking.join(', ')}, which start as they would without it`);
  return started;
}
