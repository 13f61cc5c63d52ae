/** Users' text inside messages: short, and with nothing that a terminal or a database would act on. */

const LONGEST = 60;
const UNPRINTABLE = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu;

/** Whole, for the message of a library, which may quote the user. */
export function escaped(text: string): string {
  return text.replace(UNPRINTABLE, (character) => `\\u{${(character.codePointAt(0) ?? 0).toString(16)}}`);
}

export function printable(text: string): string {
  return escaped(text.length > LONGEST ? `${text.slice(0, LONGEST)}…` : text);
}

export function quoted(text: string): string {
  return `"${printable(text)}"`;
}
