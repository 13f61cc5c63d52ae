import type { OutputResource } from '../../../../src/platform/jobs/resources.js';
import type { Child } from '../../core/dom.js';
import { bytes, count } from '../../core/format.js';
import { getAll, path } from '../../core/service.js';
import { Actions } from '../../parts/actions.js';
import { shortCard } from '../../parts/blocks.js';
import { empty } from '../../parts/notices.js';
import { table } from '../../parts/table.js';
import { pictureCard } from './pictures.js';
import { shapeCard } from './shapes.js';
import { records, type WatchedJob } from './watched.js';

export function fileCards(job: WatchedJob) {
  const actions = new Actions();
  const outputs = records(job, (signal) => getAll<OutputResource>(`${job.address}/files`, signal));

  function fileTable(files: OutputResource[]): Child {
    if (files.length === 0) return empty('No files', 'Those that the job writes can be downloaded here.');
    return table('Files', files, ({ name }) => name, [
      { title: 'Name', style: 'name', cell: ({ id, name }) => actions.download(name, path`v1/files/${id}`) },
      { title: 'Step', style: 'number', cell: ({ step }) => count(step) },
      { title: 'Size', style: 'number', cell: (file) => bytes(file.bytes) },
    ]);
  }

  return {
    shapes: shapeCard(job, outputs),
    pictures: pictureCard(job.visit, outputs),
    files: shortCard('Files', outputs.view(fileTable), actions.outcome),
  };
}
