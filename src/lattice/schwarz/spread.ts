/** Copies one parity of a field from the domains to the mosaic, with at most one exchange, which is in single precision. */
import type { DeviceArray } from '../../compute/device-array.js';
import type { Device } from '../../compute/device.js';
import {
  type Arguments,
  constant,
  integer,
  kernel,
  optional,
  type Parameters,
  reads,
  reals,
  struct,
  type Views,
  writes,
} from '../../compute/kernel.js';
import { type Int, Real, variable, when } from '../../compute/language/index.js';
import { Exchange } from '../../compute/ranks/exchange.js';
import { eachDirection } from '../extents.js';
import { type Coordinates, type Geometry, geometryParameter, type Parity, type Site } from '../geometry.js';
import { paddedSites, withSiteAndPart } from '../wilson/columns.js';
import type { Fringe } from './fringe.js';
import type { BlockLayout } from './layout.js';

const QUAD = 4;
const SINGLE_BYTES = 4;

/** Where the blocks are, and how their fields are held. */
export interface Mosaic {
  device: Device;
  domain: Geometry;
  fringe: Fringe;
  storage: 'half' | 'single';
}

/** A place in the mosaic. */
export interface Destination {
  layout: BlockLayout;
  X: Site;
  /** Of the site in the widened domain. */
  c: Coordinates;
  part: Int;
}

/** A kind of field, which has some parts at each site: directions, chiralities or columns. */
export interface Content<From extends Parameters, To extends Parameters> {
  name: string;
  /** In one part. */
  reals: number;
  from: From;
  to: To;
  read(views: Views<From>, place: { domain: Geometry; x: Site; part: Int }): readonly Real[];
  /** The idle sites of the mosaic get zeros. */
  write(views: Views<To>, place: Destination, values: Real[]): void;
}

export type Spread<From, To> = (parity: Parity, from: Arguments<From>, to: Arguments<To>) => void;

/** Compiles its kernels once for all its users, each of which gets buffers for so many parts. */
export function spreading<From extends Parameters, To extends Parameters>(content: Content<From, To>) {
  const quads = Array.from({ length: content.reals / QUAD }, (_, k) => k);
  const common = {
    domain: geometryParameter,
    fringe: constant<Fringe>(),
    parity: integer(),
    parts: integer(),
    from: struct(content.from),
  };
  const cost = () => ({ flops: 0, bytes: 2 * SINGLE_BYTES * content.reals });

  /** What this rank has at the same place of its own domain. */
  function ownValues({ domain, fringe, parity, from }: Views<typeof common>, c: Coordinates, part: Int) {
    const local = eachDirection((d) => fringe.layout.wrapped(c[d], d));
    const values = content.read(from, { domain, x: domain.siteAt(local, parity), part });
    return values.map((value) => value.to('single'));
  }

  const pack = kernel({
    name: `pack${content.name}`,
    parameters: { ...common, outgoing: writes(reals(QUAD)) },
    cost: ({ fringe }) => ({ flops: 0, bytes: (cost().bytes * fringe.volume) / fringe.framed.volume }),
    body(item, { outgoing, ...views }) {
      const { fringe, parity, parts } = views;
      withSiteAndPart(fringe.framed, item, parts, (site, part) => {
        const c = fringe.widened(fringe.framed.site(parity, site));
        const { isInFringe, index } = fringe.locate(c);
        when(isInFringe, () => {
          const values = ownValues(views, c, part);
          const first = index.mul(parts).add(part).mul(quads.length);
          for (const k of quads) outgoing.store(first, values.slice(QUAD * k, QUAD * (k + 1)), k);
        });
      });
    },
  });

  const place = kernel({
    name: `spread${content.name}`,
    parameters: { ...common, incoming: optional(reads(reals(QUAD))), to: struct(content.to) },
    cost,
    body(item, { incoming, to, ...views }) {
      const { fringe, parity, parts } = views;
      const { layout } = fringe;
      withSiteAndPart(layout.mosaic, item, parts, (site, part) => {
        const X = layout.mosaic.site(parity, site);
        const c = layout.widened(X);
        const values = variable(Array.from({ length: content.reals }, () => Real.of('single', 0)));
        when(layout.isUsed(c), () => {
          const { isInFringe, index } = fringe.locate(c);
          const first = index.mul(parts).add(part).mul(quads.length);
          when(
            isInFringe,
            () => incoming && values.set(quads.flatMap((k) => incoming.load(first, k))),
            () => values.set(ownValues(views, c, part)),
          );
        });
        content.write(to, { layout, X, c, part }, values.get());
      });
    },
  });

  return ({ device, domain, fringe }: Mosaic, parts: number): Spread<From, To> => {
    const post = fringe.volume > 0 ? postFor(device, fringe, parts * content.reals) : undefined;
    const itemsOn = (geometry: Geometry) => parts * paddedSites(geometry, device.target);
    return (parity, from, to) => {
      const args = { domain, fringe, parity, parts, from };
      if (post) {
        device.launch(pack, itemsOn(fringe.framed), { ...args, outgoing: post.outgoing });
        post.exchange.start();
        post.exchange.finish();
      }
      device.launch(place, itemsOn(fringe.layout.mosaic), { ...args, incoming: post?.incoming, to });
    };
  };
}

function postFor(device: Device, fringe: Fringe, realsPerSite: number) {
  const buffer = (): DeviceArray<'f32'> => device.array('f32', (realsPerSite * fringe.volume) / 2);
  const [outgoing, incoming] = [buffer(), buffer()];
  return { outgoing, incoming, exchange: new Exchange(outgoing, incoming, fringe.messages(realsPerSite)) };
}
