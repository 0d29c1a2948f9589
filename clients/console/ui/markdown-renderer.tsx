/** Markdown becomes React elements, never HTML, and any HTML in it is shown as text. */
import { memo, type ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { revealed } from './format.js';

/** A relative link would lead into the console, and look like a part of it. */
const OUTSIDE = /^(https?:\/\/|mailto:)/i;

function OutsideLink({
  href = '',
  children,
}: {
  href?: string | undefined;
  children?: ReactNode;
}): ReactNode {
  if (!OUTSIDE.test(href)) return children;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

const COMPONENTS: Components = {
  a: OutsideLink,
  // Loading it would tell its host whatever the model put in the address.
  img: ({ alt }) => (
    <span className="badge" data-tone="neutral">
      Image not loaded{alt && `: ${revealed(alt)}`}
    </span>
  ),
  input: ({ checked }) => (checked ? '☑' : '☐'),
  pre: ({ children }) => (
    <pre className="code" tabIndex={0}>
      {children}
    </pre>
  ),
  // They stand below the page's own headings.
  h1: 'h3',
  h2: 'h3',
  h3: 'h4',
};

interface Node {
  value?: string;
  readonly children?: readonly Node[];
}

/** The source is not enough, since parsing turns an entity such as `&#x202E;` into its character. */
function reveal(node: Node): void {
  if (node.value !== undefined) node.value = revealed(node.value);
  node.children?.forEach(reveal);
}

export default memo(function Rendered({ text }: { text: string }): ReactNode {
  return (
    <ReactMarkdown remarkPlugins={[remarkGfm, () => reveal]} components={COMPONENTS}>
      {revealed(text)}
    </ReactMarkdown>
  );
});
