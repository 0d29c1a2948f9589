/**
 * A secret's name says whose it is: `INTEGRATION_TOKEN` is the default project's, and `INTEGRATION_ACME__TOKEN` is
 * acme's. An integration can name only its own project's, so none can send a model's key, or another project's.
 */

const PREFIX = 'INTEGRATION_';
/** It has no two underscores together, so a name parts into a project and this in only one way. */
const OWN_PART = /^[A-Z0-9]+(_[A-Z0-9]+)*$/;

export type Secrets = Readonly<Record<string, string>>;

export function isIntegrationSecret(name: string): boolean {
  return /^INTEGRATION_[A-Z0-9_]{1,100}$/.test(name);
}

export function integrationSecretsIn(environment: Secrets): Secrets {
  return Object.fromEntries(Object.entries(environment).filter(([name]) => isIntegrationSecret(name)));
}

export function secretPrefixOf(project: string): string {
  return project === 'default' ? PREFIX : `${PREFIX}${project.toUpperCase().replaceAll('-', '_')}__`;
}

export function belongsTo(project: string, name: string): boolean {
  const prefix = secretPrefixOf(project);
  return isIntegrationSecret(name) && name.startsWith(prefix) && OWN_PART.test(name.slice(prefix.length));
}
