import './board.css';
import { type DragEvent, type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import type { IssueCard } from '#contract/operations/dash';
import { type Status, statuses, waitInWords } from '#contract/vocabulary';
import { useAnswer } from '../gateway/queries.js';
import { MoveMenu, type StartMove, useMove } from '../issue/move.js';
import { IssueFilters, PartialNote, ShowMore, useIssueFilter } from '../parts/filters.js';
import { PriorityIcon, StatusIcon } from '../parts/icons.js';
import { Labels } from '../parts/issue-parts.js';
import { Loaded, Page } from '../parts/page.js';
import { capitalized, statusNames } from '../parts/words.js';
import { issuePath, useViewer } from '../shell/viewer.js';

export function BoardPage(): ReactNode {
  const [limit, setLimit] = useState(25);
  const answer = useAnswer('dash_board', { ...useIssueFilter(), limit });
  const { move, dialog } = useMove();
  const [dragged, setDragged] = useState<IssueCard>();
  const [target, setTarget] = useState<Status>();
  const endDrag = (): void => (setDragged(undefined), setTarget(undefined));

  const dropHandlers = (status: Status): Record<string, (event: DragEvent) => void> => ({
    onDragOver: (event) => {
      const accepts = dragged !== undefined && dragged.status !== status;
      if (accepts) event.preventDefault();
      setTarget(accepts ? status : undefined);
    },
    onDrop: (event) => {
      event.preventDefault();
      if (dragged) move(dragged, status);
      endDrag();
    },
  });

  return (
    <Page title="Board" tools={<IssueFilters />} fills>
      <Loaded answer={answer}>
        {({ columns, partial }) => (
          <>
            <PartialNote when={partial} />
            <div className="board" onDragEnd={endDrag} tabIndex={0} role="group" aria-label="Columns">
              {statuses.map((status) => (
                <section
                  key={status}
                  aria-label={statusNames[status]}
                  className={target === status ? 'column target' : 'column'}
                  {...dropHandlers(status)}
                >
                  <div className="section-head">
                    <StatusIcon status={status} />
                    <h2>{statusNames[status]}</h2>
                    <span className="muted">
                      {columns[status].total.toLocaleString()}
                      {columns[status].orMore && '+'}
                    </span>
                  </div>
                  <div className="cards">
                    {columns[status].issues.map((issue) => (
                      <Card key={issue.identifier} issue={issue} move={move} onDragStart={() => setDragged(issue)} />
                    ))}
                    <ShowMore shown={columns[status].issues.length} total={columns[status].total} onMore={setLimit} />
                  </div>
                </section>
              ))}
            </div>
          </>
        )}
      </Loaded>
      {dialog}
    </Page>
  );
}

function Card({ issue, move, onDragStart }: { issue: IssueCard; move: StartMove; onDragStart: () => void }): ReactNode {
  const { mayWrite } = useViewer();
  const lane = issue.holder?.member ?? issue.assignee;
  return (
    <article className="panel card" aria-label={issue.identifier} draggable={mayWrite} onDragStart={onDragStart}>
      <div className="card-head">
        <PriorityIcon priority={issue.effectivePriority} />
        <span className="identifier">{issue.identifier}</span>
        {mayWrite && <MoveMenu issue={issue} move={move} />}
      </div>
      <Link className="issue-link" href={issuePath(issue.identifier)} draggable={false}>
        <bdi>{issue.title}</bdi>
      </Link>
      <div className="chips">
        {lane && <span className="chip accent">{lane}</span>}
        {issue.waitingFor && <span className="chip">{capitalized(waitInWords[issue.waitingFor])}</span>}
        {!issue.work && <span className="chip needsPerson">For a person</span>}
        <Labels labels={issue.labels.slice(0, 3)} />
      </div>
    </article>
  );
}
