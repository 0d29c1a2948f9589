/** Text from users and models, made inert: GitHub acts on some words wherever it finds them. */
import { excerpt } from '../../domain/stored-text.js';

const ZERO_WIDTH_SPACE = '\u200b';
/** The start of a mention, of a reference to an issue (which a word such as "fixes" would close), or of an order to skip CI. */
const LIVE =
  /@(?=\w)|#(?=\d)|\bGH-(?=\d)|:(?=\/\/)|\bwww(?=\.)|\[(?=(?:skip|ci|no|actions)\b)|\bskip(?=-checks)|\bco(?=-authored-by)/gi;
const UNSEEN = /[^\P{Cc}\n\t]|\p{Cs}|[\u202a-\u202e\u2066-\u2069]/gu;

/** A fence is not enough, since a squash may turn a pull request's body into a commit's message. */
function inert(text: string, maxCharacters: number): string {
  return excerpt(text, maxCharacters).replace(UNSEEN, '').replace(LIVE, `$&${ZERO_WIDTH_SPACE}`);
}

function ticksAround(text: string, least: number): string {
  return '`'.repeat(Math.max(least, ...(text.match(/`+/g) ?? []).map(({ length }) => length + 1)));
}

/** For a title, or a commit's subject. */
export function line(text: string, maxCharacters: number): string {
  return inert(text.replace(/\s+/g, ' ').trim(), maxCharacters);
}

export function code(text: string, maxCharacters = 200): string {
  const shown = line(text, maxCharacters);
  const ticks = ticksAround(shown, 1);
  return `${ticks} ${shown} ${ticks}`;
}

export function block(text: string, maxCharacters: number): string {
  const shown = inert(text.trim(), maxCharacters);
  const fence = ticksAround(shown, 3);
  return `${fence}text\n${shown}\n${fence}`;
}
