import type { ProjectOptions } from '#agent/connection';
import { DamagedExport, readExport } from '#backup/export-file';
import type { DibsClient } from '#contract/client';
import { notedHeadPattern, type Verification } from '#contract/operations/audit';
import { quoted, Refusal } from '#contract/refusal';
import { Verifier } from '#domain/audit/verifier';
import { projectLog } from '#domain/model/events';
import { chainHash } from '#engine/hashing';
import { serverUnlessStore, type StoreOptions, withStore, withViews } from '../backup/stores.js';
import { exitCodes, type OutputOptions, printResult } from '../terminal/output.js';
import { progressReporter } from '../terminal/progress.js';
import { eventCount, headLines } from './heads.js';

export interface VerifyOptions extends OutputOptions, ProjectOptions, StoreOptions {
  expect?: string[];
}

export async function runVerify(file: string | undefined, options: VerifyOptions): Promise<void> {
  const { ok, heads, problems } = await verify(file, options);
  const checks =
    file === undefined ? 'The hash chain, the invariants and the views' : 'The hash chain and the invariants';
  const noted = options.expect ? ', and the logs still hold what you noted' : '';
  printResult(options, { ok, heads, problems }, () =>
    ok
      ? `${checks} hold for ${eventCount(heads)} events${noted}.\n${headLines(heads)}`
      : ['Verification FAILED.', ...problems.map(({ check, message }) => `  ${check}: ${message}`)].join('\n'),
  );
  if (!ok) process.exitCode = exitCodes.failed;
}

function verify(file: string | undefined, options: VerifyOptions): Promise<Verification> {
  const odd = options.expect?.find((head) => !notedHeadPattern.test(head));
  if (odd !== undefined)
    throw new Refusal('INVALID', `${quoted(odd)} is not a head. Give --expect LOG:POSITION:HASH, or only the hash.`);
  if (file === undefined) {
    const client = serverUnlessStore(options);
    return client ? verifyOnServer(client.with({ project: options.project }), options) : verifyDirectly(options);
  }
  if ((options.store ?? options.readStore ?? options.project) === undefined) return verifyExport(file, options);
  throw new Refusal('INVALID', 'An export is verified whole and by itself. Leave out --store and --project.');
}

async function verifyOnServer(client: DibsClient, { expect }: VerifyOptions): Promise<Verification> {
  const report = progressReporter();
  for (let run: string | undefined; ;) {
    const answer = await client.call('audit_verify', { expect, run, waitSeconds: 2 });
    if (answer.finished) return answer;
    run = answer.run;
    report('verified', answer.progress.done, answer.progress.total);
  }
}

async function verifyDirectly(options: VerifyOptions): Promise<Verification> {
  const { headsOf } = await import('#backup/stored-logs');
  const { verifyStore } = await import('#backup/verify-store');
  const report = progressReporter();
  return withStore(options, async (store) => {
    const named = options.project && projectLog(options.project.trim().toUpperCase());
    const heads = (await headsOf(store)).filter(({ log }) => !named || log === named);
    if (heads.length === 0) throw new Refusal('NOT_FOUND', `That store has no log ${named}. Check --project.`);
    return withViews(options, store, (views) =>
      verifyStore(store, {
        heads,
        expect: options.expect ?? [],
        views,
        onProgress: ({ done, total }) => report('verified', done, total),
      }),
    );
  });
}

async function verifyExport(file: string, { expect }: VerifyOptions): Promise<Verification> {
  const verifier = new Verifier(chainHash, expect);
  const report = progressReporter();
  let done = 0;
  let total = 0;
  try {
    for await (const part of readExport(file)) {
      if ('heads' in part) total = eventCount(part.heads);
      else if ('start' in part) verifier.startLog(part.start.log);
      else {
        verifier.add(part.link);
        report('verified', ++done, total);
      }
    }
  } catch (error) {
    if (!(error instanceof DamagedExport)) throw error;
    verifier.report({ check: 'file', log: null, position: null, message: error.message });
  }
  return verifier.finish();
}
