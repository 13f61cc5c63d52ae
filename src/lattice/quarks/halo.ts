/**
 * Quark fields have no rim, so that solvers see plain vectors. What a kernel needs of the sites in other domains comes
 * in a halo: an array with an item for each place on the faces, which the neighbours pack and send.
 * A kind of halo says what that item is. On a lattice that is not split there is no halo, and nothing is sent.
 */
import type { FieldFormat, FieldView } from '../../compute/field.js';
import {
  type Arguments,
  integer,
  integers,
  type Kernel,
  kernel,
  optional,
  type Parameters,
  reads,
  type RealArray,
  struct,
  type Views,
  writes,
} from '../../compute/kernel.js';
import { type Bool, type Index, type Int, variable, when } from '../../compute/language/index.js';
import type { Precision } from '../../compute/program.js';
import { Exchange } from '../../compute/ranks/exchange.js';
import type { GaugeField } from '../gauge/field.js';
import { type Geometry, geometryParameter, type Parity, type Site } from '../geometry.js';
import { opposite } from './even-odd.js';
import {
  type Face,
  facesOf,
  itemAt,
  placeAndColumn,
  placeOfStep,
  placesOn,
  siteOnFace,
  withFaceOf,
} from './faces.js';
import type { SiteOrder, Sites } from './site-order.js';

export interface HaloKind<Args> {
  format: Pick<FieldFormat<unknown>, 'allocate' | 'reals'>;
  pack: Kernel<{ geometry: Geometry; outgoing: RealArray; columns: number; parity: number; args: Args }>;
}

/** A site that another domain reaches, by a step through `face`. */
export interface Reached {
  geometry: Geometry;
  y: Site;
  face: Face;
  column: Int;
}

export function haloKind<Item, P extends Parameters>(definition: {
  name: string;
  format: FieldFormat<Item>;
  parameters: P;
  /** The reals that one item is made from. */
  realsRead: number;
  item: (reached: Reached, views: Views<P>) => Item;
}): HaloKind<Arguments<P>> {
  const { name, format, realsRead } = definition;
  const pack = kernel({
    name,
    parameters: {
      geometry: geometryParameter,
      outgoing: writes(format),
      columns: integer(),
      parity: integer(),
      args: struct(definition.parameters),
    },
    cost: ({ outgoing }) => ({ flops: 0, bytes: (realsRead + format.reals) * outgoing.elementBytes }),
    body(item, { geometry, outgoing, columns, parity, args }) {
      const { place, column } = placeAndColumn(item, columns);
      withFaceOf(geometry, place, (face) => {
        const y = siteOnFace(geometry, face, place, parity, face.ahead ? 'first' : 'last');
        outgoing.set(item, definition.item({ geometry, y, face, column }, args));
      });
    },
  });
  return { format, pack };
}

/** Some of a domain's sites, with the halo if they need it. */
export type Region = Sites & { halo: RealArray | undefined };

/** Without a region, a kernel takes all the sites of a lattice that is not split. */
export function regionParameter<Item>(format: FieldFormat<Item>) {
  const sites = { order: reads(integers()), first: integer(), count: integer() };
  return optional(struct({ ...sites, halo: optional(reads(format)) }));
}

export class Halo<Args> {
  private readonly buffers: { outgoing: RealArray; incoming: RealArray; exchange: Exchange } | undefined;
  private readonly items: number;

  constructor(
    private readonly domain: Pick<GaugeField, 'device' | 'geometry'>,
    private readonly kind: HaloKind<Args>,
    precision: Precision,
    private readonly columns = 1,
  ) {
    const { device, geometry } = domain;
    const faces = facesOf(geometry, device.target);
    this.items = columns * placesOn(faces);
    if (faces.length === 0) return;

    const outgoing = kind.format.allocate(device, precision, this.items);
    const incoming = kind.format.allocate(device, precision, this.items);
    const perPlace = columns * kind.format.reals;
    const messages = faces.map(({ mu, ahead, first, padded }) => ({
      from: geometry.neighbour(mu, ahead),
      to: geometry.neighbour(mu, !ahead),
      first: first * perPlace,
      length: padded * perPlace,
    }));
    this.buffers = { outgoing, incoming, exchange: new Exchange(outgoing, incoming, messages) };
  }

  /** Gives the halo of the sites of `parity`, which holds until the next. The device does `meanwhile` as it travels. */
  fetch(parity: Parity, args: Args, meanwhile?: () => void): RealArray | undefined {
    if (!this.buffers) return undefined;
    const { outgoing, incoming, exchange } = this.buffers;
    const { device, geometry } = this.domain;
    device.launch(this.kind.pack, this.items, { geometry, outgoing, columns: this.columns, parity, args });
    exchange.start();
    meanwhile?.();
    exchange.finish();
    return incoming;
  }

  /** Has `launch` work on every site of `parity`: on the interior while the halo travels, and then on the surface. */
  hideBehind(
    order: SiteOrder | undefined,
    parity: Parity,
    args: Args,
    launch: (region?: Region) => void,
  ): void {
    if (!order) {
      launch();
      return;
    }
    // A GPU's kernel is faster with no halo to branch on. A CPU's is not, and is then compiled only once.
    const unread = this.domain.device.info.backend === 'cpu' ? this.buffers?.incoming : undefined;
    const onInterior = () => launch({ ...order.interior(parity), halo: unread });
    const halo = this.fetch(opposite(parity), args, onInterior);
    launch({ ...order.surface(parity), halo });
  }
}

/** A halo for fields of either precision. */
export type Halos<Args> = Record<Precision, Halo<Args>>;

export function halosOf<Args>(domain: GaugeField, kind: HaloKind<Args>, columns = 1): Halos<Args> {
  return {
    single: new Halo(domain, kind, 'single', columns),
    double: new Halo(domain, kind, 'double', columns),
  };
}

/** A step from the site x of this domain, for one column. */
export interface Step {
  geometry: Geometry;
  x: Site;
  mu: Index;
  ahead: Bool;
  /** Where it leads, if the kernel has worked that out already. */
  y?: Site;
  column?: Index;
  columns?: Index;
}

/** What a step finds: the halo's item if it leaves the domain, or else what `own` makes of the index that it reaches. */
export function across<Item extends object>(
  { geometry, x, mu, ahead, y = x.step(mu, ahead), column = 0, columns = 1 }: Step,
  halo: Pick<FieldView<Item>, 'at'> | undefined,
  own: (index: Int) => Item,
): Item {
  const within = () => own(y.wrapped.index);
  if (!halo) return within();
  const leaves = x.isAtEdge(mu, ahead);
  if (leaves.constant === 0) return within();

  // The first value only gives the variable its shape, and compilers drop its loads.
  const found = variable(halo.at(0));
  when(
    leaves,
    () => found.set(halo.at(itemAt(placeOfStep(geometry, x, mu, ahead), column, columns))),
    () => found.set(within()),
  );
  return found.get();
}
