import { lazy, Suspense, type ReactNode } from 'react';
import { Spinner } from './loaded.js';
import { Card } from './page.js';
import type { EditorProps } from './yaml-editor.js';

const YamlEditor = lazy(() => import('./yaml-editor.js'));

export function Editor(props: EditorProps): ReactNode {
  return (
    <Card flush>
      <Suspense fallback={<Spinner />}>
        <YamlEditor {...props} />
      </Suspense>
    </Card>
  );
}
