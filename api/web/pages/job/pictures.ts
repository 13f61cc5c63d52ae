/** A job's pictures, one at a time. At the last one, the viewer follows those that the job goes on to write. */
import type { OutputResource } from '../../../../src/platform/jobs/resources.js';
import { h, update } from '../../core/dom.js';
import { Feed } from '../../core/feed.js';
import { count } from '../../core/format.js';
import { getBlob, path } from '../../core/service.js';
import type { Visit } from '../../core/visit.js';
import { card, row } from '../../parts/blocks.js';
import { button } from '../../parts/fields.js';

const FRAME_MS = 200;

const isPicture = ({ name }: OutputResource) => name.endsWith('.png');

/** Such as `flow` or `pressure`. The frames of one subject stay together. */
const subjectOf = ({ name }: OutputResource) => name.replace(/(-\d+)?\.png$/, '');

export function pictureCard(visit: Visit, outputs: Feed<OutputResource[]>): HTMLElement {
  let pictures: OutputResource[] = [];
  let index = 0;
  let player: number | undefined;
  const image = h('img', { class: 'picture', alt: '' });
  const caption = h('figcaption', { class: 'muted' });
  const buttons = row();
  const slider = h('input', {
    type: 'range',
    min: 0,
    'aria-label': 'Picture',
    oninput: () => turnTo(slider.valueAsNumber),
  });

  // An <img> could not send the token.
  const content = new Feed(visit.signal, async (signal) => {
    const picture = pictures[index];
    return picture ? { picture, png: await getBlob(path`v1/files/${picture.id}`, signal) } : null;
  });
  content.listen((loaded) => {
    if (!loaded) return;
    const { picture, png } = loaded;
    const former = image.src;
    image.src = URL.createObjectURL(new Blob([png], { type: 'image/png' }));
    URL.revokeObjectURL(former);
    image.alt = caption.textContent = `${picture.name}, step ${count(picture.step)}`;
  });

  function turnTo(target: number): void {
    index = target;
    const isShown =
      content.value?.picture.name === pictures[index]?.name &&
      content.value?.picture.id === pictures[index]?.id;
    if (!isShown) content.reload();
    slider.max = String(pictures.length - 1);
    slider.valueAsNumber = index;
    slider.ariaValueText = `${index + 1} of ${pictures.length}`;
    update(
      buttons,
      button('Earlier', () => turnTo(index - 1), index > 0),
      button('Later', () => turnTo(index + 1), index < pictures.length - 1),
      button(player === undefined ? 'Play' : 'Stop', playOrStop),
      slider.ariaValueText,
    );
  }

  /** Plays one subject round and round. It waits for a picture that is slow to come, so that none is skipped. */
  function advance(): void {
    const shown = pictures[index];
    if (!shown || content.value?.picture.name !== shown.name) return;
    const frames = pictures.flatMap((picture, place) =>
      subjectOf(picture) === subjectOf(shown) ? place : [],
    );
    turnTo(frames.find((place) => place > index) ?? frames[0] ?? index);
  }

  function playOrStop(): void {
    clearInterval(player);
    player = player === undefined ? setInterval(advance, FRAME_MS) : undefined;
    turnTo(index);
  }

  outputs.listen((files) => {
    const wasAtEnd = index >= pictures.length - 1;
    pictures = files
      .filter(isPicture)
      .sort(
        (a, b) =>
          subjectOf(b).localeCompare(subjectOf(a)) ||
          a.step - b.step ||
          a.name.localeCompare(b.name, 'en', { numeric: true }),
      );
    if (pictures.length > 0) turnTo(wasAtEnd ? pictures.length - 1 : Math.min(index, pictures.length - 1));
  });
  visit.signal.addEventListener('abort', () => {
    clearInterval(player);
    URL.revokeObjectURL(image.src);
  });

  const stepper = outputs.reveal(row(buttons, slider), (files) => files.filter(isPicture).length > 1);
  const figure = h('figure', { class: 'stack' }, image, caption);
  const element = card(
    'Pictures',
    content.view(() => null),
    figure,
    stepper,
  );
  return outputs.reveal(element, (files) => files.some(isPicture));
}
