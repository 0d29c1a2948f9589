/** A URL's host as a resolver takes it: an IPv6 address has no brackets. */
export const bareHostOf = ({ hostname }: URL): string => hostname.replace(/^\[|\]$/g, '');

/** Whether `MUSTER_ALLOW_HOSTS` lists a URL's host, with its port or without. */
export function isAllowedHost(url: URL, allowHosts: readonly string[]): boolean {
  return [url.host, url.hostname, bareHostOf(url)].some((name) => allowHosts.includes(name));
}
