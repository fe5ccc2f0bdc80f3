import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import pg from 'pg';
import { Refusal } from '#contract/refusal';
import type { PostgresTemplate } from './template.js';

const connectTimeoutMs = 10_000;
const objectInUse = '55006';
const codeOf = (error: unknown): string | undefined => (error as pg.DatabaseError).code;

interface TemplateFacts {
  encoding: string;
  collation: string;
  ctype: string;
  isInUse: boolean;
}

/** Makes the database `name`. Whoever is connected to the template stays so. */
export function copyPostgres(
  template: PostgresTemplate,
  name: string,
  signal: AbortSignal,
  beforeMaking: () => void,
): Promise<void> {
  return administer(template, name, signal, async (client) => {
    const { escapeIdentifier: quote, escapeLiteral: literal } = pg;
    const facts = await describeTemplate(client, template);
    beforeMaking();
    try {
      // PostgreSQL would wait five seconds before it refuses.
      if (!facts.isInUse)
        return void (await client.query(`CREATE DATABASE ${quote(name)} TEMPLATE ${quote(template.name)}`));
    } catch (error) {
      if (codeOf(error) !== objectInUse) throw error;
    }
    const locale = `ENCODING ${literal(facts.encoding)} LC_COLLATE ${literal(facts.collation)} LC_CTYPE ${literal(facts.ctype)}`;
    await client.query(`CREATE DATABASE ${quote(name)} TEMPLATE template0 ${locale}`);
    await dumpAndRestore(client, template, name, signal);
  });
}

export function dropPostgres(template: PostgresTemplate, name: string): Promise<void> {
  return administer(template, name, undefined, async (client) => {
    await client.query(`DROP DATABASE IF EXISTS ${pg.escapeIdentifier(name)} WITH (FORCE)`);
  });
}

/** Runs `work` under a lock on the copy's name, since the server goes on making a copy whose maker has died. */
async function administer(
  template: PostgresTemplate,
  name: string,
  signal: AbortSignal | undefined,
  work: (client: pg.Client) => Promise<void>,
): Promise<void> {
  let client: pg.Client | undefined;
  const end = (): void => void client?.end();
  signal?.addEventListener('abort', end);
  try {
    client = new pg.Client({ connectionString: template.urlOf('postgres'), connectionTimeoutMillis: connectTimeoutMs });
    await client.on('error', () => undefined).connect();
    await client.query('SELECT pg_advisory_lock(hashtext($1))', [name]);
    await work(client);
  } catch (error) {
    if (error instanceof Refusal) throw error;
    const cause = (error as Error).message || codeOf(error);
    const next = 'The server must run, and the role must own the template and have CREATEDB. See `dibs preview config`';
    throw new Refusal('UNAVAILABLE', `PostgreSQL failed on a copy of "${template.name}": ${cause}. ${next}.`);
  } finally {
    signal?.removeEventListener('abort', end);
    await client?.end();
  }
}

async function describeTemplate(client: pg.Client, { name }: PostgresTemplate): Promise<TemplateFacts> {
  const { rows } = await client.query<TemplateFacts>(
    `SELECT pg_encoding_to_char(encoding) AS encoding, datcollate AS collation, datctype AS ctype,
       EXISTS (SELECT FROM pg_stat_activity WHERE datid = d.oid AND usesysid IS NOT NULL AND pid <> pg_backend_pid()) AS "isInUse"
     FROM pg_database d WHERE datname = $1`,
    [name],
  );
  if (rows[0]) return rows[0];
  throw new Refusal('NOT_FOUND', `PostgreSQL has no database "${name}". Create it, or see \`dibs preview config\`.`);
}

/** The one way to copy a database to which someone is connected. */
async function dumpAndRestore(
  client: pg.Client,
  template: PostgresTemplate,
  name: string,
  signal: AbortSignal,
): Promise<void> {
  const query = new URLSearchParams(template.urlOf(name).split('?')[1]);
  const tls = ['sslmode', 'sslrootcert', 'sslcert', 'sslkey'].filter((option) => query.has(option));
  // Every user of the machine could read a password among the arguments.
  const env = {
    ...process.env,
    ...Object.fromEntries(tls.map((option) => [`PG${option.toUpperCase()}`, query.get(option)!])),
    PGHOST: client.host,
    PGPORT: String(client.port),
    PGUSER: client.user,
    PGPASSWORD: client.password ?? undefined,
  };
  const dump = spawn('pg_dump', ['--no-password', '--format=custom', '--compress=0'], {
    env: { ...env, PGDATABASE: template.name },
    signal,
  });
  const restore = spawn('pg_restore', ['--no-password', '--no-owner', '--exit-on-error', `--dbname=${name}`], {
    env,
    signal,
  });
  dump.stdout.pipe(restore.stdin.on('error', () => undefined));
  restore.on('close', () => dump.stdout.destroy());
  const troubles = await Promise.all(
    [dump, restore].map((child) =>
      Promise.all([once(child, 'close'), text(child.stderr)]).then(
        ([[exitCode], stderr]) => (exitCode === 0 ? '' : stderr.trim().slice(-500) || `${child.spawnfile} was ended`),
        (error: Error) => error.message,
      ),
    ),
  );
  if (!troubles.some(Boolean)) return;
  const cause = `Someone is connected to "${template.name}", so it is copied with pg_dump and pg_restore, which failed`;
  const next = "Close that connection, or install both programs in the server's version";
  throw new Refusal('UNAVAILABLE', `${cause}: ${troubles.filter(Boolean).join('; ')}. ${next}.`);
}
