/** The text of a file, however an editor or a shell chose to encode it. */

/** Without a byte-order mark, UTF-16 shows by the zero half of its first character, which is ASCII. */
function isUtf16([first, second]: Uint8Array): 'little' | 'big' | undefined {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'little';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) return 'big';
  return undefined;
}

function decode(bytes: Uint8Array): string {
  const order = isUtf16(bytes);
  if (order) return new TextDecoder(order === 'little' ? 'utf-16le' : 'utf-16be').decode(bytes);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    // Some releases of Node take this encoding for Latin-1 unless they are streaming.
    return new TextDecoder('windows-1252').decode(bytes, { stream: true });
  }
}

/** Lines end in \n, and there is no byte-order mark. */
export function decodeText(bytes: Uint8Array): string {
  return decode(bytes)
    .replace(/^\uFEFF+/, '')
    .replace(/\r+\n?/g, (ends) => (ends.endsWith('\n') ? '\n' : '\n'.repeat(ends.length)));
}
