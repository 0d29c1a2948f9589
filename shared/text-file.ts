/** A project's text files, read and written back in the encoding that they came in. */
import { isUtf8 } from 'node:buffer';
import { cleanText } from './decode-text.js';

export interface TextStyle {
  /** Latin-1 stands for any 8-bit encoding, since it gives each byte back as it was. */
  readonly encoding: 'utf-8' | 'utf-16le' | 'utf-16be' | 'latin1';
  readonly hasBom: boolean;
}

export interface TextFile extends TextStyle {
  /** With its line ends as they are, and no byte-order mark. */
  readonly text: string;
}

export const PLAIN_UTF8: TextStyle = { encoding: 'utf-8', hasBom: false };

const BOM = '\uFEFF';
const SNIFFED_BYTES = 512;
/** Control characters other than tab, line ends and form feed. */
const NOT_TEXT = /[^\t\n\f\r\x20-\uFFFF]/g;
const MAX_CONTROL_SHARE = 0.05;

/** With no byte-order mark, UTF-16 shows as a zero beside most characters of source code, always on one side. */
function utf16Of(bytes: Buffer): TextStyle['encoding'] | undefined {
  if (bytes.length === 0 || bytes.length % 2 === 1) return undefined;
  if (bytes.readUInt16LE() === 0xfeff) return 'utf-16le';
  if (bytes.readUInt16BE() === 0xfeff) return 'utf-16be';
  const start = bytes.subarray(0, SNIFFED_BYTES);
  if (!start.includes(0)) return undefined;
  const isMostlyZero = (side: number): boolean =>
    start.filter((byte, index) => byte === 0 && index % 2 === side).length > start.length / 4;
  return isMostlyZero(1) ? 'utf-16le' : isMostlyZero(0) ? 'utf-16be' : undefined;
}

function decode(bytes: Buffer, encoding: TextStyle['encoding']): string {
  return encoding === 'utf-16be'
    ? Buffer.from(bytes).swap16().toString('utf-16le')
    : bytes.toString(encoding);
}

function hasManyControls(text: string): boolean {
  const start = text.slice(0, SNIFFED_BYTES);
  return (start.match(NOT_TEXT)?.length ?? 0) > start.length * MAX_CONTROL_SHARE;
}

/** Undefined for a binary file. */
export function decodeFile(content: Uint8Array): TextFile | undefined {
  const bytes = Buffer.from(content.buffer, content.byteOffset, content.length);
  const wide = utf16Of(bytes);
  if (!wide && bytes.includes(0)) return undefined;
  const encoding = wide ?? (isUtf8(bytes) ? 'utf-8' : 'latin1');
  const text = decode(bytes, encoding);
  if (encoding !== 'utf-8' && (text.includes('\0') || hasManyControls(text))) return undefined;
  const hasBom = text.startsWith(BOM);
  return { encoding, hasBom, text: hasBom ? text.slice(1) : text };
}

/** For another program's settings, which are only read. They may be in any encoding, and a binary file has none. */
export function plainTextOf(content: Uint8Array): string {
  return cleanText(decodeFile(content)?.text ?? '');
}

/** The first character that this style cannot hold, if there is one. */
export function unencodable(text: string, { encoding }: TextStyle): string | undefined {
  return encoding === 'latin1' ? /[\u{100}-\u{10FFFF}]/u.exec(text)?.[0] : undefined;
}

export function encodeFile(text: string, { encoding, hasBom }: TextStyle): Buffer {
  const whole = hasBom && !text.startsWith(BOM) ? BOM + text : text;
  return encoding === 'utf-16be' ? Buffer.from(whole, 'utf-16le').swap16() : Buffer.from(whole, encoding);
}

/** Gives `text` the line ends that most lines of `model` have. Models write \n, whatever the file uses. */
export function withLineEndsOf(model: string, text: string): string {
  const ends = model.match(/\r?\n/g) ?? [];
  if (ends.length === 0) return text;
  const isCrlf = ends.filter((end) => end === '\r\n').length * 2 > ends.length;
  return text.replace(/\r?\n/g, isCrlf ? '\r\n' : '\n');
}

export function linesOf(text: string): string[] {
  return text.replace(/\r?\n$/, '').split(/\r?\n/);
}
