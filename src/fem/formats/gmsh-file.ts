/** Walks through the sections of a Gmsh file. Text between them, and unknown sections, are skipped. */
import { type ByteSource, chunksOf } from '../../io/byte-source.js';
import { refuseCompressed } from '../../io/compressed.js';
import { InputError } from '../../io/input-error.js';
import { printable } from '../../io/quoted.js';
import { sectionsOfVersion2 } from './gmsh-2.js';
import { sectionsOfVersion4 } from './gmsh-4.js';
import { GmshContent } from './gmsh-content.js';
import { GmshReader, Misread } from './gmsh-reader.js';

/** Other programs still write 2.0 and 2.1, whose nodes and elements are laid out as in 2.2. */
const VERSIONS = ['2.0', '2.1', '2.2', '4.1'] as const;

export interface GmshFormat {
  version: (typeof VERSIONS)[number];
  binary: boolean;
}

export interface GmshFile {
  format: GmshFormat;
  content: GmshContent;
  /** False if reading stopped at the limit. */
  isWhole: boolean;
}

const HEAD_BYTES = 2 ** 16;
const LONGEST_NAME = 1000;

/** The word that opens a Gmsh file, which is `$NOD` in version 1. */
async function openingOf(source: ByteSource): Promise<string | undefined> {
  const head = new TextDecoder().decode(await source.read(0, HEAD_BYTES));
  return /^[ \t]*(\$MeshFormat|\$NOD)\s/m.exec(head)?.[1];
}

export async function isGmsh(source: ByteSource): Promise<boolean> {
  return (await openingOf(source)) !== undefined;
}

/** How much further to look for the count of nodes. */
const LONGEST_PREAMBLE = 2 ** 24;

class LimitReached extends Error {}

/** Stops soon after `limit` bytes, but if it can, not before the count of nodes. */
export async function readGmshFile(source: ByteSource, limit = Infinity): Promise<GmshFile> {
  const opening = await openingOf(source);
  if (opening === '$NOD') throw otherVersion(source, '1');
  if (!opening) {
    await refuseCompressed(source);
    const [first] = await source.read(0, 1);
    if (first === 0xff || first === 0xfe) {
      throw new InputError(
        `${source.name} is not a Gmsh mesh: it seems to be in UTF-16, so save it as UTF-8`,
      );
    }
    const cause = source.size === 0 ? 'it is empty' : 'it does not begin with $MeshFormat';
    const remedy = 'Gmsh makes one from a .geo file with -2 or -3, and from other mesh formats with -save';
    throw new InputError(`${source.name} is not a Gmsh mesh: ${cause}. ${remedy}`);
  }

  const reader = new GmshReader(source, (offset) => {
    if (offset > limit && (content.declaredNodes > 0 || offset > limit + LONGEST_PREAMBLE))
      throw new LimitReached();
  });
  const content: GmshContent = new GmshContent(reader, Math.min(source.size, limit));
  try {
    const format = await readFormat(reader, source);
    return { format, content, isWhole: await readSections(reader, content, format) };
  } catch (error) {
    if (!(error instanceof Misread)) throw error;
    const place = reader.binary ? `byte ${error.offset}` : `line ${await lineAt(source, error.offset)}`;
    throw new InputError(`${source.name}, ${place}: ${error.message}`);
  }
}

function otherVersion(source: ByteSource, version: string): InputError {
  return new InputError(
    `${source.name} is in Gmsh's format ${printable(version)}, and only 2.2 and 4.1 can be read. ` +
      'Convert it with: gmsh OLD.msh -save -format msh41 -o NEW.msh',
  );
}

async function readFormat(reader: GmshReader, source: ByteSource): Promise<GmshFormat> {
  await reader.seek('$MeshFormat');
  reader.word();
  const stated = reader.real();
  const version = VERSIONS.find((known) => Number(known) === stated);
  if (!version) throw otherVersion(source, String(stated));
  const fileType = reader.int();
  if (fileType !== 0 && fileType !== 1) throw reader.fault(`the file type must be 0 or 1, not ${fileType}`);
  const dataBytes = reader.int();
  reader.restOfLine();

  if (fileType === 1) {
    if (dataBytes !== 4 && dataBytes !== 8)
      throw reader.fault(`the data size must be 4 or 8, not ${dataBytes}`);
    const [sizeBytes, realBytes] = version === '4.1' ? [dataBytes, 8] : [4, dataBytes];
    reader.binary = { littleEndian: true, sizeBytes, realBytes };
    const one = reader.int();
    if (one !== 1 && one !== 2 ** 24)
      throw reader.fault('the integer 1 that gives the byte order is missing');
    reader.binary.littleEndian = one === 1;
  }
  reader.expect('$EndMeshFormat');
  return { version, binary: fileType === 1 };
}

/** Says whether it came to the end. */
async function readSections(reader: GmshReader, content: GmshContent, format: GmshFormat): Promise<boolean> {
  const sections: Record<string, (() => Promise<void>) | undefined> = {
    $PhysicalNames: () => readNames(reader, content),
    ...(format.version === '4.1' ? sectionsOfVersion4 : sectionsOfVersion2)(reader, content),
  };
  try {
    while (await reader.seek('$')) {
      const name = reader.word();
      const end = `$End${name.slice(1)}`;
      const read = sections[name];
      const meant = Object.keys(sections).find((known) => known.toLowerCase() === name.toLowerCase());
      if (meant && !read) throw reader.fault(`the section ${name} must be spelt ${meant}`);
      if (read) {
        reader.restOfLine();
        await read();
        reader.expect(end);
      } else if (/^\$(?!End)[A-Za-z]\w{0,99}$/.test(name)) {
        const unclosed = reader.fault(`the section ${name} has no ${end}`);
        if (!(await reader.seek(end))) throw unclosed;
      }
    }
    return true;
  } catch (error) {
    if (error instanceof LimitReached) return false;
    throw error;
  }
}

/** Text even in a binary file: dimension, tag and "name". */
function readNames(reader: GmshReader, content: GmshContent): Promise<void> {
  return reader.repeat(reader.textSize(), () => {
    const dimension = reader.textSize();
    if (dimension > 3) throw reader.fault(`a group's dimension must be 0 to 3, not ${dimension}`);
    const tag = Math.abs(reader.textInteger());
    const name = reader.restOfLine().replace(/^"(.*)"$/s, '$1');
    if (name.length > LONGEST_NAME) throw reader.fault(`a group's name has over ${LONGEST_NAME} characters`);
    if (name) content.names.push({ dimension, tag, name });
    content.checkCount(content.names.length, 'named groups');
  });
}

/** Lines are counted only once there is an error. They end in LF, in CRLF or in CR alone. */
async function lineAt(source: ByteSource, offset: number): Promise<number> {
  let [feeds, returns, left] = [0, 0, offset];
  for await (const chunk of chunksOf(source)) {
    for (let at = 0; at < Math.min(left, chunk.length); at++) {
      if (chunk[at] === 10) feeds++;
      if (chunk[at] === 13) returns++;
    }
    left -= chunk.length;
    if (left <= 0) break;
  }
  return 1 + (feeds || returns);
}
