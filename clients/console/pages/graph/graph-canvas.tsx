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
import { layOut, NODE, type Point } from './layout.js';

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
const MARGIN_PX = 32;
/** The view never starts too small to read. And it cannot shrink to where thousands of nodes must be drawn. */
const ZOOM = { least: 0.3, readable: 0.62, most: 1.5 };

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
      const className = isSelected ? 'touching' : isCritical ? 'critical' : undefined;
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

/** Keeps the whole graph in view as it grows, or if that is too small to read, the part that matters. */
function Framing({
  places,
  focus,
  size,
}: {
  places: Map<string, Point>;
  focus: string | undefined;
  size: DOMRectReadOnly;
}): null {
  const flow = useReactFlow();
  const frame = useEffectEvent(() => {
    const axis = (key: 'x' | 'y', length: number): { start: number; length: number } => {
      const all = [...places.values()].map((point) => point[key]);
      const start = all.reduce((a, b) => Math.min(a, b), 0);
      return { start, length: all.reduce((a, b) => Math.max(a, b), 0) + length - start };
    };
    const [x, y] = [axis('x', NODE.width), axis('y', NODE.height)];
    const fitting = Math.min(
      (size.width - 2 * MARGIN_PX) / x.length,
      (size.height - 2 * MARGIN_PX) / y.length,
      1,
    );
    const zoom = Math.max(fitting, ZOOM.readable);
    const point = places.get(focus ?? '') ?? { x: 0, y: 0 };
    const offset = ({ start, length }: typeof x, wanted: number, view: number): number =>
      length * zoom <= view
        ? view / 2 - (start + length / 2) * zoom
        : Math.min(
            MARGIN_PX - start * zoom,
            Math.max(view - MARGIN_PX - (start + length) * zoom, view / 2 - wanted * zoom),
          );
    void flow.setViewport({
      x: offset(x, point.x + NODE.width / 2, size.width),
      y: offset(y, point.y + NODE.height / 2, size.height),
      zoom,
    });
  });
  useEffect(() => {
    if (flow.viewportInitialized) frame();
  }, [flow.viewportInitialized, places.size, size]);
  return null;
}

export default function GraphCanvas(props: GraphProps): ReactNode {
  const { steps, critical, selected, onSelect } = props;
  const host = useRef<HTMLDivElement>(null);
  const [size, setSize] = useState<DOMRectReadOnly>();
  const [wasMoved, setWasMoved] = useState(false);
  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => setSize(entry?.contentRect));
    if (host.current) observer.observe(host.current);
    return () => observer.disconnect();
  }, []);

  const isUpright = size !== undefined && size.width < size.height;
  const places = useMemo(() => layOut(steps, isUpright), [steps, isUpright]);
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
            {!wasMoved && <Framing places={places} focus={focus} size={size} />}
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
