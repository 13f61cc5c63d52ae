/** The deformed shape of a structure, from its job's VTU file: one mode at a time, or the equilibrium under its loads. */
import type { JobResource, OutputResource } from '../../../../src/platform/jobs/resources.js';
import { h } from '../../core/dom.js';
import { Feed } from '../../core/feed.js';
import { figure } from '../../core/format.js';
import { getText, path } from '../../core/service.js';
import type { Visit } from '../../core/visit.js';
import { card } from '../../parts/blocks.js';
import { field } from '../../parts/fields.js';
import { type Body, readBody, readField } from '../../shapes/shape.js';
import { type Caption, Viewer } from '../../shapes/viewer.js';
import { VtuReader } from '../../shapes/vtu.js';
import type { WatchedJob } from './watched.js';

/** Arrays of the file: the one that moves the nodes, and the one that colours them. */
interface Choice {
  label: string;
  motion: string;
  colour: string;
}

interface Subject {
  file: string;
  title: string;
  /** Of the list of choices. */
  label: string;
  choices: Choice[];
  swings: boolean;
  /** `moved` is the largest motion in radii of the body, and `largest` the largest value that is coloured. */
  caption: (label: string, moved: number, largest: number) => Caption;
}

function modeShapes(frequencies: number[]): Subject {
  return {
    file: 'modes.vtu',
    title: 'Mode shapes',
    label: 'Mode',
    choices: frequencies.map((frequency, k) => ({
      label: `${k + 1}: ${figure(frequency, 5)} Hz`,
      motion: `mode_${k + 1}`,
      colour: `mode_${k + 1}`,
    })),
    swings: true,
    caption: (label) => ({
      title: `The shape of mode ${label}`,
      largest: 'the largest motion',
      remark: () => 'A mode has no size of its own',
    }),
  };
}

const EQUILIBRIUM: Subject = {
  file: 'structure.vtu',
  title: 'Deformed shape',
  label: 'Colour',
  choices: [
    { label: 'von Mises stress', motion: 'displacement', colour: 'vonMises' },
    { label: 'displacement', motion: 'displacement', colour: 'displacement' },
  ],
  swings: false,
  caption: (label, moved, largest) => ({
    title: `The deformed shape, coloured by ${label}`,
    largest: figure(largest, 4),
    remark: (amplitude) => (moved > 0 ? `Displacements × ${figure(amplitude / moved, 3)}` : 'Nothing moves'),
  }),
};

function subjectOf({ kind, result }: JobResource): Subject | undefined {
  if (kind === 'structure.modes' && result) return modeShapes(result.frequencies as number[]);
  return kind === 'structure.static' ? EQUILIBRIUM : undefined;
}

function drawing(visit: Visit, subject: Subject, { id, bytes }: OutputResource): HTMLElement {
  const { choices } = subject;
  const list = h(
    'select',
    {
      onchange() {
        visit.remember({ shape: list.value });
        content.reload();
      },
    },
    choices.map(({ label, colour }) =>
      h('option', { value: colour, selected: colour === visit.query.shape }, label),
    ),
  );
  const viewer = new Viewer(visit.signal, field(subject.label, list), subject.swings);
  const file = new VtuReader((from, to) => getText(path`v1/files/${id}`, from, to, visit.signal), bytes);

  let body: Body | undefined;
  const content = new Feed(visit.signal, async () => {
    const choice = choices[list.selectedIndex] as Choice;
    body ??= await readBody(file);
    const motion = await readField(file, choice.motion, body);
    const colour = choice.colour === choice.motion ? motion : await readField(file, choice.colour, body);
    return {
      scene: { body, motion: motion.values, magnitude: colour.magnitudes },
      caption: subject.caption(choice.label, motion.largest / body.radius, colour.largest),
    };
  });
  content.listen(({ scene, caption }) => viewer.show(scene, caption));
  return card(
    subject.title,
    content.view(() => null),
    content.reveal(viewer.element),
  );
}

export function shapeCard({ visit, feed }: WatchedJob, outputs: Feed<OutputResource[]>): HTMLElement {
  const region = h('div', { hidden: true });
  outputs.listen((files) => {
    const subject = feed.value && subjectOf(feed.value);
    const file = files.find(({ name }) => name === subject?.file);
    if (!subject || !file || !region.hidden) return;
    region.append(drawing(visit, subject, file));
    region.hidden = false;
  });
  return region;
}
