import { keepPreviousData, QueryClient, useQuery, type UseQueryResult } from '@tanstack/react-query';
import { useRef, useState } from 'react';
import type { Input, OperationName, Result } from '#contract/operations';
import type { Refusal } from '#contract/refusal';
import { warningsIn } from '#contract/warnings';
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

export interface Command {
  /** Resolves to undefined after a refusal. */
  run: <Name extends OperationName>(name: Name, input: Input<Name>) => Promise<Result<Name> | undefined>;
  refusal: Refusal | undefined;
  isRunning: boolean;
  dismiss: () => void;
}

const randomId = (): string => crypto.getRandomValues(new Uint32Array(4)).join('-');

export function useCommand(): Command {
  const { project } = useViewer();
  const [refusal, setRefusal] = useState<Refusal>();
  const [isRunning, setRunning] = useState(false);
  // Kept until the server answers, so that trying again after a lost answer applies the write once.
  const idempotencyKey = useRef(randomId());

  const run: Command['run'] = async (name, input) => {
    setRunning(true);
    try {
      const result = await call(project, name, input, idempotencyKey.current);
      idempotencyKey.current = randomId();
      setRefusal(undefined);
      warnOf(warningsIn(result));
      await Promise.all([refresh('project'), refresh('directory')]);
      return result;
    } catch (error) {
      setRefusal(error as Refusal);
      return undefined;
    } finally {
      setRunning(false);
    }
  };
  return { run, refusal, isRunning, dismiss: () => setRefusal(undefined) };
}
