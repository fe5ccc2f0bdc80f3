import './board.css';
import { type DragEvent, type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import type { BoardCard } from '#contract/operations/dash';
import { type Status, statuses, waitInWords } from '#contract/vocabulary';
import { useAnswer } from '../gateway/queries.js';
import { MoveMenu, type Mover, useMove } from '../issue/move.js';
import { IssueFilters, PartialNote, ShowMore, useIssueFilter, useParameter } from '../parts/filters.js';
import { PriorityIcon, StatusIcon } from '../parts/icons.js';
import { Labels } from '../parts/issue-parts.js';
import { Loaded, Page } from '../parts/page.js';
import { capitalized, statusNames } from '../parts/words.js';
import { issuePath, useViewer } from '../shell/viewer.js';
import { MovedCard } from './moved-card.js';

export function BoardPage(): ReactNode {
  // In the URL, so that Back finds the columns as long as they were.
  const [limit = '25', setLimit] = useParameter('limit');
  const showMore = (more: number): void => setLimit(String(more));
  const answer = useAnswer('dash_board', { ...useIssueFilter(), limit: Number(limit) });
  const mover = useMove();
  const [dragged, setDragged] = useState<BoardCard>();
  const [target, setTarget] = useState<Status>();
  const endDrag = (): void => (setDragged(undefined), setTarget(undefined));

  const classOf = (status: Status): string => {
    const isClosed = dragged && dragged.status !== status && !mover.targets(dragged).includes(status);
    return target === status ? 'column target' : isClosed ? 'column no-target' : 'column';
  };

  const dropHandlers = (status: Status): Record<string, (event: DragEvent) => void> => ({
    onDragOver: (event) => {
      const accepts = dragged !== undefined && mover.targets(dragged).includes(status);
      if (accepts) event.preventDefault();
      setTarget(accepts ? status : undefined);
    },
    onDrop: (event) => {
      event.preventDefault();
      if (dragged) mover.move(dragged, status);
      endDrag();
    },
  });

  return (
    <Page title="Board" tools={<IssueFilters />} fills>
      <Loaded answer={answer}>
        {({ columns, partial }) => (
          <>
            <PartialNote when={partial} />
            {mover.moved && <MovedCard moved={mover.moved} columns={columns} />}
            <div className="board" onDragEnd={endDrag} tabIndex={0} role="group" aria-label="Columns">
              {statuses.map((status) => (
                <section
                  key={status}
                  aria-label={statusNames[status]}
                  className={classOf(status)}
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
                      <Card key={issue.identifier} issue={issue} mover={mover} onDragStart={() => setDragged(issue)} />
                    ))}
                    <ShowMore shown={columns[status].issues.length} total={columns[status].total} onMore={showMore} />
                  </div>
                </section>
              ))}
            </div>
          </>
        )}
      </Loaded>
      {mover.dialog}
    </Page>
  );
}

function Card({ issue, mover, onDragStart }: { issue: BoardCard; mover: Mover; onDragStart: () => void }): ReactNode {
  const { mayWrite } = useViewer();
  const lane = issue.holder?.member ?? issue.assignee;
  return (
    <article className="panel card" aria-label={issue.identifier} draggable={mayWrite} onDragStart={onDragStart}>
      <div className="card-head">
        <PriorityIcon priority={issue.effectivePriority} />
        <span className="identifier">{issue.identifier}</span>
        {mayWrite && <MoveMenu issue={issue} mover={mover} />}
      </div>
      <Link className="issue-link" href={issuePath(issue.identifier)} draggable={false}>
        <bdi>{issue.title}</bdi>
      </Link>
      <div className="chips">
        {lane && <span className="chip accent">{lane}</span>}
        {issue.holder && issue.status === 'review' && <span className="chip">Being reviewed</span>}
        {issue.isBlocked && <span className="chip">Waits on others</span>}
        {issue.hasLapsed && <span className="chip lapses">Lease ran out</span>}
        {issue.waitingFor && <span className="chip">{capitalized(waitInWords[issue.waitingFor])}</span>}
        {!issue.work && <span className="chip needsPerson">For a person</span>}
        <Labels labels={issue.labels.slice(0, 3)} />
      </div>
    </article>
  );
}
