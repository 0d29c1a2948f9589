import {
  Background,
  Controls,
  MiniMap,
  Panel,
  Position,
  ReactFlow,
  useReactFlow,
  type Edge,
} from '@xyflow/react';
import '@xyflow/react/base.css';
import { useEffect, useEffectEvent, useMemo, useRef, useState, type ReactNode } from 'react';
import { STATUSES } from '../../ui/badge.js';
import { GraphNode, SelectContext, type Step, type StepNode } from './graph-node.js';
import { NODE, type Point } from './layout.js';
import { bestLayout, viewOf, ZOOM, type Layout, type Size } from './view.js';

export interface GraphProps {
  readonly steps: readonly Step[];
  readonly critical: readonly string[];
  readonly selected?: string | undefined;
  readonly onSelect?: (id: string) => void;
}

const NODE_TYPES = { step: GraphNode };
/** More lines than this hide each other, and slow the page. */
const MAX_EDGES = 400;
const MAP_FROM_STEPS = 30;

function nodeOf(step: Step, position: Point, isSelected: boolean, isUpright: boolean): StepNode {
  const [targetPosition, sourcePosition] = isUpright
    ? [Position.Top, Position.Bottom]
    : [Position.Left, Position.Right];
  const { width, height } = NODE;
  // With its size and handles given, a node that is out of view need never be rendered to be measured.
  const handles: StepNode['handles'] = [
    { type: 'target', position: targetPosition, x: isUpright ? width / 2 : 0, y: isUpright ? 0 : height / 2 },
    {
      type: 'source',
      position: sourcePosition,
      x: isUpright ? width / 2 : width,
      y: isUpright ? height : height / 2,
    },
  ];
  return {
    id: step.id,
    type: 'step',
    position,
    ...NODE,
    handles,
    targetPosition,
    sourcePosition,
    data: { step, isSelected },
  };
}

function edgesOf({ steps, critical, selected }: GraphProps): { edges: Edge[]; isPartial: boolean } {
  const before = new Map(critical.map((id, index) => [id, critical[index - 1]]));
  const isPartial =
    steps.reduce((sum, { after }) => sum + after.length, 0) > Math.max(MAX_EDGES, critical.length);
  const marked: Edge[] = [];
  const others: Edge[] = [];
  for (const { id: target, after } of steps) {
    for (const source of after) {
      const isCritical = before.get(target) === source;
      const isSelected = source === selected || target === selected;
      const className = isCritical ? 'critical' : isSelected ? 'touching' : undefined;
      const edge = (): Edge => ({
        id: `${source} ${target}`,
        source,
        target,
        className,
        interactionWidth: 0,
      });
      if (isCritical) marked.push(edge());
      else if ((isSelected || !isPartial) && others.length < MAX_EDGES) others.push(edge());
    }
  }
  return { edges: [...others, ...marked], isPartial };
}

/** Keeps the view on the graph as it grows, until the reader moves it. */
function Framing({ layout, focus, size }: { layout: Layout; focus: string | undefined; size: Size }): null {
  const flow = useReactFlow();
  const frame = useEffectEvent(() => void flow.setViewport(viewOf(layout, size, focus)));
  useEffect(() => {
    if (flow.viewportInitialized) frame();
  }, [flow.viewportInitialized, layout.places.size, size]);
  return null;
}

export default function GraphCanvas(props: GraphProps): ReactNode {
  const { steps, critical, selected, onSelect } = props;
  const host = useRef<HTMLDivElement>(null);
  const [size, setSize] = useState<Size>();
  const [wasMoved, setWasMoved] = useState(false);
  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => setSize(entry?.contentRect));
    if (host.current) observer.observe(host.current);
    return () => observer.disconnect();
  }, []);

  const layout = useMemo(() => bestLayout(steps, size ?? NODE), [steps, size]);
  const { places, isUpright } = layout;
  const nodes = useMemo(
    () =>
      steps.map((step) =>
        nodeOf(step, places.get(step.id) ?? { x: 0, y: 0 }, step.id === selected, isUpright),
      ),
    [steps, places, selected, isUpright],
  );
  const { edges, isPartial } = useMemo(
    () => edgesOf({ steps, critical, selected }),
    [steps, critical, selected],
  );
  const focus = selected ?? steps.find(({ status }) => ['running', 'blocked', 'failed'].includes(status))?.id;

  return (
    <div ref={host} className="canvas">
      <SelectContext value={onSelect}>
        {size && (
          <ReactFlow
            aria-label="Dependency graph"
            nodes={nodes}
            edges={edges}
            nodeTypes={NODE_TYPES}
            minZoom={ZOOM.least}
            maxZoom={ZOOM.most}
            onlyRenderVisibleElements={steps.length >= MAP_FROM_STEPS}
            nodesDraggable={false}
            nodesConnectable={false}
            nodesFocusable={false}
            edgesFocusable={false}
            elementsSelectable={false}
            onMoveStart={(event) => event && setWasMoved(true)}
          >
            {!wasMoved && <Framing layout={layout} focus={focus} size={size} />}
            <Background gap={20} />
            <Controls showInteractive={false} />
            {steps.length >= MAP_FROM_STEPS && (
              <MiniMap<StepNode>
                pannable
                nodeColor={({ data }) => `var(--${STATUSES[data.step.status].tone})`}
              />
            )}
            <Panel position="top-left" className="legend muted small">
              {critical.length > 1 && <span className="key critical">Critical path</span>}
              {isPartial && <span>Choose a subtask to see its other lines.</span>}
            </Panel>
          </ReactFlow>
        )}
      </SelectContext>
    </div>
  );
}
