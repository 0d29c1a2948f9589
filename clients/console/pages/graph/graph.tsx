import { lazy, Suspense, type ReactNode } from 'react';
import { Spinner } from '../../ui/loaded.js';
import type { GraphProps } from './graph-canvas.js';

const Canvas = lazy(() => import('./graph-canvas.js'));

export function Graph(props: GraphProps): ReactNode {
  return (
    <div className="graph">
      <Suspense fallback={<Spinner />}>
        <Canvas {...props} />
      </Suspense>
    </div>
  );
}
