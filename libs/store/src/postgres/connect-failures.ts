/** Every host of a URL has failed. */
export class NoHostAnswers extends Error {
  constructor(readonly failures: { host: string; error: unknown }[]) {
    super(failures.map(({ host, error }) => `${host}: ${reasonOf(error)}`).join('; '));
  }
}

export function reasonOf(error: unknown): string {
  const { message, code } = error as NodeJS.ErrnoException;
  return message || (code ?? 'unknown error');
}

const codeOf = (error: unknown): string => (error as NodeJS.ErrnoException).code ?? '';

export const lacksTls = (error: unknown): boolean => reasonOf(error) === 'The server does not support SSL connections';
const isUntrusted = (error: unknown): boolean => /CERT|UNABLE_TO_VERIFY/.test(codeOf(error));
const isNotAdmitted = (error: unknown): boolean => codeOf(error) === '28000';

/** Whether the same server may take a connection with TLS where this one had none, or the other way round. */
export function mayDependOnTls(error: unknown): boolean {
  return lacksTls(error) || isUntrusted(error) || isNotAdmitted(error) || codeOf(error).startsWith('ERR_SSL');
}

const adviceByCode: Record<string, string> = {
  '28000': "Check the user, sslmode and the server's pg_hba.conf.",
  '28P01': 'Check the user and the password.',
  '3D000': 'Create the database, or name another.',
  '25006': 'Dibs must write, so name the primary server and a database that is not read-only.',
  '42501': 'Let the user create tables and functions in the database, and own those of Dibs.',
  '53300': 'Raise max_connections, or close other connections.',
  ENOTFOUND: 'Check the name of the host.',
};

export function adviceFor(error: unknown): string {
  if (error instanceof NoHostAnswers) return [...new Set(error.failures.map((one) => adviceFor(one.error)))].join(' ');
  if (lacksTls(error)) return 'Turn on ssl in the server, or use sslmode=prefer.';
  if (isUntrusted(error)) {
    return (
      "Name the certificate's authority with sslrootcert=FILE, and the host as the certificate does. " +
      'sslmode=require, with no root certificate, encrypts without that check.'
    );
  }
  if ((error as NodeJS.ErrnoException).syscall === 'open') return 'Check the files that the URL names.';
  return (
    adviceByCode[codeOf(error)] ??
    'Check that the server runs, that the database exists, and that the user may create tables in it.'
  );
}
