/** Only a secret whose name begins with `MCP_` can be given to a server, so no server's settings can name a model's key. */

const NAME = 'MCP_[A-Z0-9_]{1,60}';
const REFERENCE = new RegExp(`\\$\\{(${NAME})\\}`, 'g');
/** A shorter one would be found in innocent text, and so given away by where that was blanked. */
export const MIN_SECRET_CHARACTERS = 8;

export function isMcpSecret(name: string): boolean {
  return new RegExp(`^${NAME}$`).test(name);
}

export function mcpSecretsIn(environment: Readonly<Record<string, string>>): Record<string, string> {
  return Object.fromEntries(Object.entries(environment).filter(([name]) => isMcpSecret(name)));
}

export function secretsNamedIn(text: string): string[] {
  return [...text.matchAll(REFERENCE)].map(([, name = '']) => name);
}

export function hasStrayReference(text: string): boolean {
  return text.replace(REFERENCE, '').includes('${');
}

export function withSecrets(
  values: Readonly<Record<string, string>>,
  secrets: Readonly<Record<string, string>>,
): Record<string, string> {
  const fill = (text: string): string => text.replace(REFERENCE, (_, name: string) => secrets[name] ?? '');
  return Object.fromEntries(Object.entries(values).map(([key, text]) => [key, fill(text)]));
}

/** Blanks these values in a text, as they are and in the encodings in which a server is likely to echo them. */
export function redactor(values: readonly string[]): (text: string) => string {
  const forms = values
    .filter(({ length }) => length >= MIN_SECRET_CHARACTERS)
    .flatMap((value) => [
      value,
      JSON.stringify(value).slice(1, -1),
      encodeURIComponent(value),
      Buffer.from(value).toString('base64').replace(/=+$/, ''),
    ])
    .sort((a, b) => b.length - a.length);
  return (text) => forms.reduce((rest, form) => rest.replaceAll(form, '[secret]'), text);
}
