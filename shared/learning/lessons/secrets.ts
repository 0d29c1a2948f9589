/** A lesson is copied into other people's prompts, so one that holds a secret is never stored. */
import { MusterError } from '../../errors.js';
import { scanForSecrets } from '../../gate/secrets.js';

/** What secretlint passes over in prose. */
const LIKELY_SECRETS = [
  // Muster's keys, and other tokens with a prefix.
  /\b(?:muster_|whsec_|sk[_-])[\w-]{20,}/,
  // A JSON Web Token.
  /\beyJ[\w-]{10,}\.[\w-]{10,}/,
  // A password in an address.
  /:\/\/[^\s/:@]+:[^\s/@]+@/,
  // A value with a digit in it, beside a word that says what it is.
  /(?:password|passphrase|passwd|secret|token|api[ _-]?key|bearer)["']?(?:\s*[:=]\s*|\s+is\s+|\s+)(?=\S*\d)(?=\S*[a-z])\S{7,}/i,
];

/** Throws if the scan cannot run, for then nobody knows. */
export async function holdsSecret(text: string): Promise<boolean> {
  if (LIKELY_SECRETS.some((pattern) => pattern.test(text))) return true;
  const file = { path: 'lesson.txt', bytes: Buffer.from(text), executable: false };
  const { status, detail } = await scanForSecrets([file], new Map(), ({ kind }) => kind);
  if (status === 'not_run') throw new MusterError('unavailable', detail, { retryable: true });
  return status === 'found';
}
