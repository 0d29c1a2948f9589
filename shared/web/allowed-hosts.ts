/** Whether `MUSTER_ALLOW_HOSTS` lists a URL's host, with its port or without. */
export function isAllowedHost({ host, hostname }: URL, allowHosts: readonly string[]): boolean {
  return [host, hostname, hostname.replace(/^\[|\]$/g, '')].some((name) => allowHosts.includes(name));
}
