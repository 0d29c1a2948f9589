import { describe, expect, it } from 'vitest';
import { guardUrl, isPublicAddress } from '../../shared/web/address-guard.js';

// These only classify addresses. Nothing here opens a connection.
describe('the address guard', () => {
  it.each([
    '10.1.2.3',
    '172.16.0.1',
    '192.168.1.1',
    '169.254.1.1',
    '100.64.0.1',
    '0.0.0.0',
    '224.0.0.1',
    '::1',
    '::',
    'fd00::1',
    'fe80::1',
    '::ffff:10.0.0.1',
    '::a00:1',
    '64:ff9b::a00:1',
    '2002:a00:1::',
  ])('does not count %s as public', (address) => expect(isPublicAddress(address)).toBe(false));

  const resolve = (...addresses: string[]) =>
    new Promise((done, fail) => {
      const found = addresses.map((address) => ({ address, family: 4 }));
      const lookup = guardUrl(new URL('https://site.test'), [], (_name, _options, callback) =>
        callback(null, found),
      );
      lookup('site.test', {}, (error, address) => (error ? fail(error) : done(address)));
    });

  it('passes on the very address that it judged', async () => {
    expect(await resolve('93.184.216.34')).toBe('93.184.216.34');
  });

  it('refuses a name if any of its addresses is private', async () => {
    await expect(resolve('93.184.216.34', '127.0.0.1')).rejects.toMatchObject({ code: 'forbidden' });
  });
});
