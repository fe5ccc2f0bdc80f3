import { keepPreviousData, QueryClient, useQuery, type UseQueryResult } from '@tanstack/react-query';
import { useRef, useState } from 'react';
import type { Input, OperationName, Result } from '#contract/operations';
import type { Refusal } from '#contract/refusal';
import { warningsIn } from '#contract/warnings';
import { useDraft } from '../parts/drafts.js';
import { useViewer } from '../shell/viewer.js';
import { warnOf } from '../shell/write-warnings.js';
import { call } from './api.js';

/** What makes an answer stale: an event in one of the two logs, only time, or nothing. */
export type Source = 'project' | 'directory' | 'timer' | 'fixed';

export const queryClient = new QueryClient({
  // The browser's idea of "offline" says nothing about a server on this machine.
  defaultOptions: { queries: { retry: false, refetchOnWindowFocus: false, networkMode: 'always', gcTime: 60_000 } },
});

export async function refresh(source: Source): Promise<void> {
  const filter = { queryKey: [source] };
  const invalidate = (): Promise<void> => queryClient.invalidateQueries(filter, { cancelRefetch: false });
  // An answer that is on its way may be older than the change.
  if (queryClient.isFetching(filter) > 0) await invalidate();
  await invalidate();
}

/** Also those that no event would refresh. */
export function retryFailed(): Promise<void> {
  return queryClient.refetchQueries({ type: 'active', predicate: ({ state }) => state.status === 'error' });
}

interface AnswerOptions {
  source?: Source;
  enabled?: boolean;
  /** Without it, an answer to other input shows until the new one comes. */
  exact?: boolean;
}

export function useAnswer<Name extends OperationName>(
  name: Name,
  input: Input<Name>,
  { source = 'project', enabled = true, exact = false }: AnswerOptions = {},
): UseQueryResult<Result<Name>> {
  const { project } = useViewer();
  return useQuery<Result<Name>>({
    queryKey: [source, project, name, input],
    queryFn: () => call(project, name, input),
    enabled,
    ...(!exact && { placeholderData: keepPreviousData }),
    // Time alone raises priorities and ends holds, with no event.
    refetchInterval: (source === 'project' || source === 'timer') && 30_000,
  });
}

export type Send = <Name extends OperationName>(name: Name, input: Input<Name>) => Promise<Result<Name>>;

export interface Command {
  /** Resolves to undefined after a refusal. */
  run: <Name extends OperationName>(name: Name, input: Input<Name>) => Promise<Result<Name> | undefined>;
  /** The same for several calls that are one action. `send` rejects with a refusal, which ends them. */
  runSteps: <Outcome>(steps: (send: Send) => Promise<Outcome>) => Promise<Outcome | undefined>;
  refusal: Refusal | undefined;
  isRunning: boolean;
  dismiss: () => void;
}

const randomId = (): string => crypto.getRandomValues(new Uint32Array(4)).join('-');

/** Name the `draft` of a form whose write would be doubled if it were sent again after the form was closed. */
export function useCommand(draft?: string): Command {
  const { project } = useViewer();
  const [refusal, setRefusal] = useState<Refusal>();
  const [isRunning, setRunning] = useState(false);
  // Kept until the write succeeds, so that trying again after a lost answer applies it once.
  const idempotencyKey = useRef<string>(undefined);
  const keptKey = useDraft<string>(draft && `${draft} key`);

  const send: Send = async (name, input) => {
    const result = await call(project, name, input, idempotencyKey.current);
    warnOf(warningsIn(result));
    return result;
  };
  const runSteps: Command['runSteps'] = async (steps) => {
    setRunning(true);
    keptKey.write((idempotencyKey.current ??= keptKey.read() ?? randomId()));
    try {
      const outcome = await steps(send);
      setRefusal(undefined);
      await Promise.all([refresh('project'), refresh('directory')]);
      keptKey.write((idempotencyKey.current = undefined));
      return outcome;
    } catch (error) {
      setRefusal(error as Refusal);
      return undefined;
    } finally {
      setRunning(false);
    }
  };
  const run: Command['run'] = (name, input) => runSteps(() => send(name, input));
  return { run, runSteps, refusal, isRunning, dismiss: () => setRefusal(undefined) };
}
