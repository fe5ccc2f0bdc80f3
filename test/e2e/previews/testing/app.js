// A small web app, copied into test repositories. It migrates its database, and then tells what that holds.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';

const require = createRequire(process.env.PACKAGES_OF);
const { DATABASE_URL: url, HOST: host, PORT: port } = process.env;

async function open() {
  if (!url.startsWith('postgres')) {
    const db = new (require('@photostructure/sqlite').DatabaseSync)(url);
    return async (sql) => db.prepare(sql).all();
  }
  const client = new (require('pg').Client)(url);
  await client.connect();
  return async (sql) => (await client.query(sql)).rows;
}

console.log(`Using ${url}`);
const query = await open();
await query(readFileSync('migration.sql', 'utf8'));
if (process.argv[2] === 'migrate') process.exit(0);

createServer(async (request, response) => {
  const items = await query('SELECT * FROM items');
  response.end(
    JSON.stringify({ items, database: url, pid: process.pid, folder: process.cwd(), key: process.env.DIBS_KEY }),
  );
})
  .on('upgrade', (request, socket) => {
    const accept = createHash('sha1').update(
      `${request.headers['sec-websocket-key']}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`,
    );
    const headers = ['Upgrade: websocket', 'Connection: Upgrade', `Sec-WebSocket-Accept: ${accept.digest('base64')}`];
    socket.write(`HTTP/1.1 101 Switching Protocols\r\n${headers.join('\r\n')}\r\n\r\n`);
    // Echoes short text frames.
    socket
      .on('error', () => {})
      .on('data', (frame) => {
        const text = frame.subarray(6).map((byte, index) => byte ^ frame[2 + (index % 4)]);
        socket.write(Buffer.concat([Buffer.from([0x81, text.length]), text]));
      });
  })
  .listen(Number(port), host);
