import './queue.css';
import type { ReactNode } from 'react';
import type { ExplainedCard, PlacedCard, QueueView } from '#contract/operations/dash';
import type { Status } from '#contract/vocabulary';
import { useAnswer } from '../gateway/queries.js';
import {
  ChoiceFilter,
  IssueFilters,
  PartialNote,
  ShowMore,
  useIssueFilter,
  useParameter,
  useWorkerNames,
} from '../parts/filters.js';
import { PriorityIcon } from '../parts/icons.js';
import { IssueLink, Labels, Sentence } from '../parts/issue-parts.js';
import { Loaded, Page, Section } from '../parts/page.js';
import { statusNames } from '../parts/words.js';
import { useViewer } from '../shell/viewer.js';

const sectionNames = ['next', 'apart', 'claimed', 'waiting', 'closed'] as const;

export function QueuePage(): ReactNode {
  const [limit = '30', setLimit] = useParameter('limit');
  const status = useParameter('status')[0] as Status | undefined;
  const filter = useIssueFilter();
  const answer = useAnswer('dash_queue', {
    ...filter,
    member: useParameter('member')[0],
    status,
    limit: Number(limit),
  });
  const tools = (
    <IssueFilters>
      <ChoiceFilter name="status" label="Status" any="Any status" choices={statusNames} />
    </IssueFilters>
  );
  return (
    <Page title="Queue" tools={tools}>
      <WhoseAgents />
      <Loaded answer={answer}>
        {(queue) => <Sections queue={queue} repository={filter.repository} onMore={(more) => setLimit(String(more))} />}
      </Loaded>
    </Page>
  );
}

function WhoseAgents(): ReactNode {
  const { member, mayWrite } = useViewer();
  const workers = useWorkerNames();
  const [chosen, choose] = useParameter('member');
  return (
    <p className="tools muted">
      The numbers are the order in which agents get the issues, if they ask now.
      {(workers.length > 1 || chosen) && (
        <select
          aria-label="Whose agents"
          value={chosen ?? (mayWrite ? member : workers[0])}
          onChange={(event) => choose(event.target.value)}
        >
          {[...new Set([...workers, ...(chosen ? [chosen] : [])])].map((name) => (
            <option key={name} value={name}>
              {name}'s agents
            </option>
          ))}
        </select>
      )}
    </p>
  );
}

function Sections(props: { queue: QueueView; repository?: string; onMore: (limit: number) => void }): ReactNode {
  const { queue, repository, onMore } = props;
  const agents = `${queue.member}'s agents${repository ? ` in ${repository}` : ''}`;
  const titles = {
    next: `Next for ${agents}`,
    apart: `Not offered to ${agents}`,
    claimed: 'Claimed',
    waiting: 'Waiting',
    closed: 'Closed',
  };
  const filled = sectionNames.filter((name) => queue[name].total > 0);
  return (
    <>
      <PartialNote when={queue.partial} />
      {filled.length === 0 && <p className="empty">No issues here.</p>}
      {filled.map((name) => (
        <Section key={name} title={titles[name]} count={queue[name].total}>
          <div className="panel">
            <ul className="rows">
              {queue[name].issues.map((issue) => (
                <Row key={issue.identifier} issue={issue} />
              ))}
            </ul>
            <ShowMore shown={queue[name].issues.length} total={queue[name].total} onMore={onMore} />
          </div>
        </Section>
      ))}
    </>
  );
}

function Row({ issue }: { issue: ExplainedCard | PlacedCard }): ReactNode {
  const { keptBack, rank } = issue.why;
  const isNext = 'place' in issue;
  const why = isNext ? [issue.place === null ? 'It comes later than is numbered.' : '', rank] : keptBack;
  return (
    <li className="queue-row">
      <span className="place">{isNext && issue.place}</span>
      <PriorityIcon priority={issue.effectivePriority} />
      <div className="subject">
        <IssueLink issue={issue} />
        <Labels labels={issue.labels.slice(0, 2)} />
        {issue.assignee && <span className="chip accent">{issue.assignee}</span>}
      </div>
      <span className="why muted">
        <Sentence text={why.join(' ')} />
      </span>
    </li>
  );
}
