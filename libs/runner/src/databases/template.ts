import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { Refusal } from '#contract/refusal';
import { fromHome } from '#workspace/sandbox/user-folders';

/** The database that copies are made of. `urlOf` writes a copy's address as the user wrote this one, so that their app reads it. */
export type Template = PostgresTemplate | SqliteTemplate;

export interface PostgresTemplate {
  kind: 'postgres';
  name: string;
  urlOf: (database: string) => string;
}

export interface SqliteTemplate {
  kind: 'sqlite';
  file: string;
  urlOf: (file: string) => string;
}

/** A relative path starts at `checkout`. No message repeats a URL, which may hold a password. */
export function parseTemplate(setting: string, checkout: string): Template {
  if (/^postgres(ql)?(\+\w+)?:/i.test(setting)) return parsePostgres(setting);
  const [, scheme, slashes = '', path = '', query = ''] =
    /^(file:|sqlite[\w+]*:)(\/*)([^?]*)(.*)$/is.exec(setting) ?? [];
  if (scheme === undefined) {
    if (/:\/\/|password=/i.test(setting))
      throw invalid(
        'is neither a PostgreSQL URL nor a SQLite file. Write it like postgres://localhost/shop or db/shop.db',
      );
    return { kind: 'sqlite', file: resolve(checkout, fromHome(setting)), urlOf: (file) => file };
  }
  if (scheme.toLowerCase() === 'file:' && slashes.length === 3)
    return { kind: 'sqlite', file: fileURLToPath(setting), urlOf: (file) => pathToFileURL(file).href + query };
  // After sqlite:/// most drivers read an absolute path, and SQLAlchemy a relative one.
  const isAbsolute = slashes.length === 3 ? existsSync(`/${path}`) : slashes.length === 1 || slashes.length > 3;
  const prefix = scheme + (isAbsolute ? slashes.slice(1) : slashes);
  return { kind: 'sqlite', file: resolve(isAbsolute ? '/' : checkout, path), urlOf: (file) => prefix + file + query };
}

function parsePostgres(url: string): PostgresTemplate {
  const [, server, name, query = ''] = /^([^/]+\/\/[^/?#]*)\/([^/?#@]+)(\?[^#]*)?$/.exec(url) ?? [];
  if (server === undefined || name === undefined)
    throw invalid(
      'is no URL like postgres://user:password@localhost/shop. Name the database, and percent-encode the password',
    );
  // Drivers differ in which name wins, and so an app could write to the template.
  if (/[?&](dbname|database)=/i.test(query)) throw invalid('names its database twice. Keep only the name in the path');
  return { kind: 'postgres', name: decoded(name), urlOf: (other) => `${server}/${encodeURIComponent(other)}${query}` };
}

/** The Unix socket by which a template's server is reached, if it is one. */
export function socketOf(setting: string, { PGHOST, PGPORT }: NodeJS.ProcessEnv): string | undefined {
  const [, host, port, query] = /^postgres[^/]+\/\/(?:[^/]*@)?([^/:]*):?(\d*)\/[^?]*(.*)$/i.exec(setting) ?? [];
  if (host === undefined) return undefined;
  const options = new URLSearchParams(query);
  const folder = options.get('host') || decoded(host) || PGHOST;
  return folder?.startsWith('/')
    ? join(folder, `.s.PGSQL.${options.get('port') || port || PGPORT || 5432}`)
    : undefined;
}

/** The passwords in a setting, both as they are written there and as they are meant. */
export function passwordsIn(setting: string): string[] {
  const written = [/^[^/]+\/\/[^:/]*:([^/]+)@/, /[?&]password=([^&]+)/].flatMap((at) => at.exec(setting)?.[1] ?? []);
  return [...new Set([...written, ...written.map(decoded)])];
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function invalid(cause: string): Refusal {
  return new Refusal('INVALID', `The database setting ${cause}, with \`dibs preview config --database\`.`);
}
