import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { yaml } from '@codemirror/lang-yaml';
import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { lintGutter, setDiagnostics, type Diagnostic } from '@codemirror/lint';
import { EditorState, type Text } from '@codemirror/state';
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { useEffect, useEffectEvent, useRef, type ReactNode } from 'react';
import type { FieldProblem } from '../../sdk/index.js';

export interface EditorProps {
  readonly label: string;
  readonly text: string;
  readonly onChange: (text: string) => void;
  readonly problems: readonly FieldProblem[] | undefined;
  readonly readOnly: boolean;
}

const COLOURS = HighlightStyle.define([
  { tag: [tags.propertyName, tags.definition(tags.propertyName)], color: 'var(--info)' },
  { tag: tags.string, color: 'var(--good)' },
  { tag: [tags.comment, tags.separator, tags.meta], color: 'var(--muted)' },
]);

const LOOK = EditorView.theme({
  '&': { minHeight: '24rem', fontSize: '13px' },
  '&.cm-focused': { outline: 'none' },
  '.cm-scroller': { fontFamily: 'var(--mono)', lineHeight: '1.6', flexGrow: '1' },
  '.cm-content': { caretColor: 'var(--text)', padding: '12px 0' },
  '.cm-gutters': { background: 'var(--sunken)', color: 'var(--muted)', border: 'none' },
  '.cm-tooltip': { background: 'var(--surface)', borderColor: 'var(--line)' },
  // The linter's own marks are `data:` images, which the content security policy forbids.
  '.cm-lintRange.cm-lintRange-error': { background: 'none', textDecoration: 'underline wavy var(--bad)' },
  '.cm-lint-marker.cm-lint-marker-error': {
    content: 'normal',
    background: 'var(--bad)',
    borderRadius: '50%',
    scale: '0.6',
  },
});

function diagnosticOf({ line = 1, column = 1, message }: FieldProblem, text: Text): Diagnostic {
  const { from, to } = text.line(Math.min(line, text.lines));
  return { from: Math.min(from + column - 1, to), to, severity: 'error', message };
}

export default function YamlEditor({ label, text, onChange, problems, readOnly }: EditorProps): ReactNode {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const changed = useEffectEvent(onChange);
  const textNow = useEffectEvent(() => text);

  useEffect(() => {
    if (!host.current) return undefined;
    // In a shadow root the editor adopts a style sheet. Elsewhere it adds a <style>, which the policy forbids.
    const root = host.current.shadowRoot ?? host.current.attachShadow({ mode: 'open' });
    const editor = new EditorView({
      root,
      parent: root,
      doc: textNow(),
      extensions: [
        [lineNumbers(), lintGutter(), history(), highlightSpecialChars(), EditorView.lineWrapping],
        [yaml(), syntaxHighlighting(COLOURS), LOOK],
        keymap.of([...defaultKeymap, ...historyKeymap]),
        EditorState.readOnly.of(readOnly),
        EditorView.contentAttributes.of({ 'aria-label': label }),
        EditorView.updateListener.of(({ docChanged, state }) => docChanged && changed(state.doc.toString())),
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, [label, readOnly]);

  useEffect(() => {
    const editor = view.current;
    if (editor && !editor.state.toText(text).eq(editor.state.doc))
      editor.dispatch({ changes: { from: 0, to: editor.state.doc.length, insert: text } });
  }, [text]);

  useEffect(() => {
    const editor = view.current;
    const placed = (problems ?? []).filter(({ line }) => line !== undefined);
    editor?.dispatch(
      setDiagnostics(
        editor.state,
        placed.map((one) => diagnosticOf(one, editor.state.doc)),
      ),
    );
  }, [problems]);

  return <div ref={host} className="editor" />;
}
