import { describe, expect, it } from 'vitest';
import { call } from '../support/muster.js';
import { solo, startService, type ServiceRequest } from './support.js';

const search = (query: string) => call('search_web', { query });

/** Holds a request to what Brave's reference asks of it. */
function brave({ method, url, headers }: ServiceRequest) {
  if (url.pathname === '/page') return { tea: 'hot' };
  if (method !== 'GET' || url.pathname !== '/res/v1/web/search') return 404;
  const { q = '', count = '20', ...unknown } = Object.fromEntries(url.searchParams);
  const isValid = q.length > 0 && q.length <= 400 && Number(count) <= 20 && Object.keys(unknown).length === 0;
  if (!isValid || headers['x-subscription-token'] !== 'brave-key' || headers.accept !== 'application/json')
    return 422;
  const result = {
    title: 'Tea &amp; cake',
    url: `${url.origin}/page`,
    description: 'On <strong>tea</strong>',
  };
  return q === 'tea & cake' ? { type: 'search', web: { results: [result] } } : { type: 'search' };
}

describe('the research agent', () => {
  it('searches with Brave, and has each citation that it never fetched flagged', async () => {
    const { url } = await startService(brave);
    const answer = `Hot ([source](${url}/page#heat)). See ${url}/page/, ${url}/Tea_(drink) and <${url}/broken>.`;

    const { told, outputOf, muster } = await solo(
      'research',
      [
        search('tea & cake'),
        search('coffee'),
        search('word '.repeat(51)),
        ...['page', 'broken'].map((path) => call('fetch_url', { url: `${url}/${path}` })),
        answer,
      ],
      {},
      { BRAVE_API_KEY: 'brave-key', BRAVE_BASE_URL: url, MUSTER_ALLOW_HOSTS: '127.0.0.1' },
    );

    expect(told.slice(0, 3)).toEqual([
      expect.stringContaining(`\n\nTea & cake\n${url}/page\nOn tea`),
      'Nothing was found. Try other words.',
      expect.stringMatching(/^Error: Give a query of 1 to 50 words/),
    ]);
    expect(await outputOf('a')).toBe(
      `${answer}\n\nUnverified: these addresses were cited, but never fetched.\n- ${url}/Tea_(drink)\n- ${url}/broken`,
    );
    expect(JSON.stringify(muster.model.requests)).not.toContain('brave-key');
  });

  it('is told which setting to check when Brave refuses the key', async () => {
    const { url } = await startService(brave);

    const { told } = await solo(
      'research',
      [search('tea')],
      {},
      { BRAVE_API_KEY: 'old', BRAVE_BASE_URL: url },
    );

    expect(told).toEqual([expect.stringMatching(/^Error: .*HTTP 422. Check BRAVE_API_KEY.$/)]);
  });

  it("searches with the user's SearXNG, which does not open its host to fetch_url", async () => {
    const { url } = await startService(({ url: { pathname, searchParams } }) =>
      pathname === '/searx/search' && searchParams.get('format') === 'json' && searchParams.get('q') === 'tea'
        ? { results: [{ url: null }, { url: 'https://tea.example/', title: 'Tea', content: 'Leaves' }] }
        : 403,
    );

    const { told } = await solo(
      'research',
      [search('tea'), search('json is off'), call('fetch_url', { url })],
      {},
      { SEARXNG_URL: `${url}/searx` },
    );

    expect(told).toEqual([
      expect.stringContaining('Tea\nhttps://tea.example/\nLeaves'),
      expect.stringMatching(/^Error: .*Add json to search.formats/),
      expect.stringMatching(/^Error: .*private or loopback/),
    ]);
  });

  it('is offered no search where none is configured', async () => {
    const { told, muster } = await solo('research', [search('tea')]);

    expect(muster.callsOf('a')[0]!.body.tools.map((tool: any) => tool.function.name)).toEqual([
      'fetch_url',
      'send_message',
      'escalate',
    ]);
    expect(told).toEqual([expect.stringContaining('Unknown tool "search_web". You have: fetch_url, ')]);
  });
});
