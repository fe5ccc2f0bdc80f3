// nginx on a loopback port, ending TLS in front of a gateway. Its location block is the one in docs/operations.md.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { delimiter, join } from 'node:path';

export const nginxPath = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin']
  .map((folder) => join(folder, 'nginx'))
  .find((path) => existsSync(path));

async function freePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Resolves to `{ url, log(), stop() }`. It makes a certificate for `hostname`, which no browser trusts. */
export async function startTlsProxy({ machine: { folder }, port: gatewayPort }, hostname) {
  const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1', '-nodes', '-keyout', 'key.pem'];
  const certificate = ['-x509', '-days', '1', '-subj', `/CN=${hostname}`, '-out', 'certificate.pem'];
  execFileSync('openssl', ['req', ...key, ...certificate], { cwd: folder, stdio: 'pipe' });

  const manual = readFileSync(new URL('../../docs/operations.md', import.meta.url), 'utf8');
  const location = /location \/ \{[^}]+\}/.exec(manual)[0].replace(':7437', `:${gatewayPort}`);
  const port = await freePort();
  const scratch = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((name) => `${name}_temp_path ${name};`);
  writeFileSync(
    join(folder, 'nginx.conf'),
    `daemon off; master_process off; pid nginx.pid; error_log stderr notice; events {}
    http {
      access_log access.log; ${scratch.join(' ')}
      server {
        listen 127.0.0.1:${port} ssl; ssl_certificate certificate.pem; ssl_certificate_key key.pem;
        ${location}
      }
    }`,
  );

  const child = spawn(nginxPath, ['-p', folder, '-c', 'nginx.conf', '-e', 'stderr']);
  const exited = once(child, 'close');
  let said = '';
  await new Promise((resolve, reject) => {
    // It names its event method once its port is open.
    child.stderr.on('data', (text) => /event method/.test((said += text)) && resolve());
    void exited.then(() => reject(new Error(`nginx exited: ${said}`)));
  });
  return {
    url: `https://${hostname}:${port}`,
    log: () => readFileSync(join(folder, 'access.log'), 'utf8'),
    stop: () => (child.kill(), exited),
  };
}
