/** Users' text inside messages: short, and with nothing that a terminal or a database would act on. */

const LONGEST = 60;
const UNPRINTABLE = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu;

export function printable(text: string): string {
  const short = text.length > LONGEST ? `${text.slice(0, LONGEST)}…` : text;
  return short.replace(UNPRINTABLE, (character) => `\\u{${(character.codePointAt(0) ?? 0).toString(16)}}`);
}

export function quoted(text: string): string {
  return `"${printable(text)}"`;
}
