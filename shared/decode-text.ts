import { MusterError } from './errors.js';

function encodingOf([first, second]: Uint8Array): string {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) return 'utf-16be';
  return 'utf-8';
}

/** Reads a file that a person wrote, as editors save it: UTF-8 or UTF-16, any byte-order mark, any line ends. */
export function decodeText(bytes: Uint8Array, name: string): string {
  let text: string;
  try {
    text = new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new MusterError('invalid_input', `${name} is neither UTF-8 nor UTF-16. Save it as UTF-8.`, {
      cause,
    });
  }
  if (text.includes('\0')) {
    throw new MusterError('invalid_input', `${name} is binary or mixes encodings. Save it as UTF-8.`);
  }
  return cleanText(text);
}

/** For a text that somebody else has decoded. */
export function cleanText(text: string): string {
  return text.replace(/^\uFEFF+/, '').replace(/\r\n?/g, '\n');
}
