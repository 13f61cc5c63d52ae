/** What VTK's XML formats share. */
import { endianness } from 'node:os';

/** Any text as a quoted attribute. What XML cannot hold becomes U+FFFD. */
export function attribute(text: string): string {
  const escaped = text.replace(/[&<>"'\t\n\r]/g, (character) => `&#${character.charCodeAt(0)};`);
  return `"${escaped.replace(/[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, '\uFFFD')}"`;
}

export function opening(type: string): string {
  const order = endianness() === 'LE' ? 'LittleEndian' : 'BigEndian';
  return (
    '<?xml version="1.0" encoding="UTF-8"?>\n' +
    `<VTKFile type="${type}" version="1.0" byte_order="${order}" header_type="UInt64">\n<${type}>\n`
  );
}

export function closing(type: string): string {
  return `</${type}>\n</VTKFile>\n`;
}
