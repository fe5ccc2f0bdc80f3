import { expect, test } from '@jest/globals';
import { apiRoot, repositoryPath, segment } from './address.js';

test.each([
  ['github', undefined, 'https://api.github.com'],
  ['github', 'https://github.com/', 'https://api.github.com'],
  ['github', 'http://www.GitHub.com/acme/shop', 'https://api.github.com'],
  ['github', 'https://acme.ghe.com', 'https://api.acme.ghe.com'],
  ['github', 'https://api.acme.ghe.com', 'https://api.acme.ghe.com'],
  ['github', 'https://git.example.com', 'https://git.example.com/api/v3'],
  ['github', 'https://git.example.com:8443/api/v3/', 'https://git.example.com:8443/api/v3'],
  ['github', 'https://github.com.example.com', 'https://github.com.example.com/api/v3'],
  ['github', 'http://127.0.0.1:4000', 'http://127.0.0.1:4000'],
  ['gitea', ' https://example.com/git/\n', 'https://example.com/git/api/v1'],
  ['gitea', 'http://[::1]:3000/api/v1', 'http://[::1]:3000/api/v1'],
] as const)('%s at %j has its API at %s', (kind, url, root) => {
  expect(apiRoot({ kind, url })).toBe(root);
});

test.each([undefined, 'git.example.com', 'localhost:3000', 'ssh://git@example.com', 'https://ana:hunter2@example.com'])(
  'refuses the address %s, without repeating a password',
  (url) => {
    expect(() => apiRoot({ kind: 'gitea', url })).toThrow(
      expect.objectContaining({ kind: 'invalid', message: expect.not.stringContaining('hunter2') }),
    );
  },
);

test('a name cannot lead to another route', () => {
  for (const name of ['shop', 'acme/shop/issues', '../admin', 'acme/..', 'acme/shop?x', 'acme/'])
    expect(() => repositoryPath(name)).toThrow('OWNER/REPO');
  for (const name of ['', '.', '..']) expect(() => segment(name)).toThrow('cannot be asked');
  expect(segment('a/../b#c')).toBe('a%2F..%2Fb%23c');
});
