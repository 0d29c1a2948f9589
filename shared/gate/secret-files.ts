/** Tells the files whose whole purpose is to hold a secret. One that strays into code is for the gate's scan. */
import { posix } from 'node:path';

interface FileEntry {
  readonly path: string;
  readonly bytes: number;
  readonly tracked: boolean;
  readonly read: () => Promise<Buffer> | Buffer;
}

const MAX_EXAMINED_BYTES = 256 * 1024;

const TEMPLATE = /[._-](example|sample|template|tmpl|dist|defaults|schema)([._-]|$)/i;
const ENVIRONMENT = /^(\.env([._-].*)?|\.envrc|\.dev\.vars|.*\.env)$/i;
const CODE = /\.([cm]?[jt]sx?|py|md)$/i;
const BY_PATH =
  /(^|\/)(id_(rsa|dsa|ecdsa|ed25519)(_sk)?|[._]netrc|\.pgpass|\.git-credentials|\.htpasswd|\.aws\/credentials|\.kube\/config|[^/]*\.(p12|pfx|jks|keystore|ppk|kdbx|tfstate(\.backup)?))$/i;

/** Files that are secret only if they hold a value, where they could have named a variable. */
const BY_CONTENT: readonly (readonly [name: RegExp, content: RegExp])[] = [
  [/^\.(npmrc|yarnrc)$/, /(_authToken|_auth|_password)"?[ \t=]+["']?[^\s"'$=]|:\/\/[^\s/:]+:[^\s/$@]+@/],
  [/^\.yarnrc\.yml$/, /npmAuth(Token|Ident):[ \t]*["']?[^\s"'$]/],
  [/^(\.pypirc|pip\.conf|pip\.ini)$/, /^[ \t]*password[ \t]*[=:][ \t]*[^\s$]|:\/\/[^\s/:]+:[^\s/$@]+@/m],
  [/\.json$/, /"private_key":\s*"-----BEGIN/],
  [/^\.?[^.]*$|\.(pem|key|p8|asc|crt|txt)$/i, /^-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----\r?$/m],
];

const TEST_FOLDER = /(^|\/)_*(tests?|specs?|e2e|fixtures?|testdata|mocks?)_*\//i;

export async function isSecretFile({ path, bytes, read }: FileEntry): Promise<boolean> {
  const name = posix.basename(path);
  if (BY_PATH.test(path)) return true;
  if (ENVIRONMENT.test(name)) return !TEMPLATE.test(name) && !CODE.test(name);
  const [, pattern] = BY_CONTENT.find(([names]) => names.test(name)) ?? [];
  return (
    pattern !== undefined && bytes <= MAX_EXAMINED_BYTES && pattern.test((await read()).toString('latin1'))
  );
}

/** A key that was committed among the tests is made for them, and they would fail without it. */
export function isFixture({ path, tracked }: FileEntry): boolean {
  return tracked && TEST_FOLDER.test(path);
}
