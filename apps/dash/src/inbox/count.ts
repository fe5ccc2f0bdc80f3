import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { call } from '../gateway/api.js';
import { useViewer } from '../shell/viewer.js';

/** How many things wait for the viewer. Nothing waits for an auditor, who can settle none. */
export function useInboxCount(): UseQueryResult<number> {
  const { project, mayWrite } = useViewer();
  return useQuery({
    queryKey: ['project', project, 'count_inbox', mayWrite],
    queryFn: async () => (mayWrite && project !== undefined ? (await call(project, 'count_inbox', {})).count : 0),
    refetchOnMount: false,
    // A hidden tab gets no live updates, and its title is all that shows of it.
    refetchInterval: 30_000,
    refetchIntervalInBackground: true,
  });
}
