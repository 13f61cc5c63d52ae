/** A ParaView collection: the files of a time series, with their times. */
import { attribute, closing, opening } from './vtk-xml.js';

export interface Frame {
  time: number;
  /** Relative to the collection. */
  file: string;
}

export function pvdFile(frames: readonly Frame[]): Uint8Array {
  const lines = frames.map(
    ({ time, file }) => `<DataSet timestep="${time}" part="0" file=${attribute(file)}/>\n`,
  );
  return Buffer.from(opening('Collection') + lines.join('') + closing('Collection'));
}
