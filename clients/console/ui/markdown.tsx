import { lazy, Suspense, type ReactNode } from 'react';
import { Boundary } from './boundary.js';
import { Code } from './code.js';
import { isCheapToParse } from './markdown-limits.js';

const Rendered = lazy(() => import('./markdown-renderer.js'));

/** What a model wrote. If it cannot be parsed quickly, or at all, it is shown as it is. */
export function Markdown({ text }: { text: string }): ReactNode {
  const plain = <Code text={text} />;
  if (!isCheapToParse(text)) return plain;
  return (
    <Boundary fallback={plain} resetOn={text}>
      <div className="markdown">
        <Suspense fallback={<p className="as-written">{text}</p>}>
          <Rendered text={text} />
        </Suspense>
      </div>
    </Boundary>
  );
}
