import '@xyflow/react/style.css';
import './graph.css';
import { ReactFlowProvider } from '@xyflow/react';
import { type ReactNode, useEffect } from 'react';
import { useAnswer } from '../gateway/queries.js';
import { ChoiceFilter, TextFilter, useParameter } from '../parts/filters.js';
import { Loaded, Page } from '../parts/page.js';
import { useViewer } from '../shell/viewer.js';
import { Drawing } from './drawing.js';
import { startEngine } from './use-layout.js';

const reaches = { 2: 'Two links away', all: 'The whole chain' };

export function GraphPage(): ReactNode {
  const { project } = useViewer();
  const typed = useParameter('around')[0]?.trim().toUpperCase() || undefined;
  const around = typed && /^\d+$/.test(typed) ? `${project}-${typed}` : typed;
  const [reach = '1'] = useParameter('steps');
  const steps = around && reach !== 'all' ? Number(reach) : undefined;
  const answer = useAnswer('dash_graph', { around, steps }, { exact: true });
  useEffect(() => void startEngine(), []);
  const tools = (
    <div className="tools" role="search">
      <TextFilter name="around" label="Around an issue" />
      {around && <ChoiceFilter name="steps" label="How far" any="Direct links" choices={reaches} />}
    </div>
  );
  const name = `graph ${around} ${steps}`;
  return (
    <Page title="Graph" tools={tools} fills>
      <Loaded answer={answer}>
        {(graph) =>
          graph.issues.length === 0 ? (
            <p className="empty">No open issue waits on another, or shares its files.</p>
          ) : (
            <ReactFlowProvider key={`${project} ${name}`}>
              <Drawing {...{ graph, around, name }} />
            </ReactFlowProvider>
          )
        }
      </Loaded>
    </Page>
  );
}
