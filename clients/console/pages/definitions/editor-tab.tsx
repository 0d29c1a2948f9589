import { useQueryClient } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { DefinitionValidation } from '../../../sdk/index.js';
import { useRead } from '../../api/queries.js';
import { useMay } from '../../api/session.js';
import { Button } from '../../ui/button.js';
import { Editor } from '../../ui/editor.js';
import { useSettled } from '../../ui/filters.js';
import { Form } from '../../ui/form.js';
import { Fault, Notice, Problems } from '../../ui/notice.js';
import { toast } from '../../ui/toasts.js';
import type { Definition, Written } from './kind.js';
import { useDraft } from './use-draft.js';

const TYPING_PAUSE_MS = 350;

function Verdict({ validation: { errors, warnings } }: { validation: DefinitionValidation }): ReactNode {
  return (
    <>
      {errors.length > 0 ? (
        <Notice tone="bad">
          <Problems of={errors} />
        </Notice>
      ) : (
        <Notice tone="good">It is valid, and not yet saved.</Notice>
      )}
      {warnings.length > 0 && (
        <Notice tone="warning">
          <Problems of={warnings} />
        </Notice>
      )}
    </>
  );
}

interface Props {
  readonly definition: Definition;
  readonly live: Written | null;
  /** Stands beside the editor. */
  readonly children?: ReactNode;
}

export function EditorTab({ definition, live, children }: Props): ReactNode {
  const { section, name, starter, methods } = definition;
  const queries = useQueryClient();
  const mayEdit = useMay('admin');
  const { version = 0, source = starter } = live ?? {};
  const { text, draft, edit, discard } = useDraft([section, name], { source, version });
  const isUnsaved = mayEdit && (text !== source || live === null);
  const isOvertaken = isUnsaved && draft !== null && draft.version !== version;

  const settled = useSettled(text, TYPING_PAUSE_MS);
  const validation = useRead(
    ['validation', section, name, settled],
    (muster, options) => methods(muster).validate(settled, options),
    { enabled: isUnsaved && settled === text, keepsPrevious: true },
  );
  const verdict = isUnsaved ? validation.data : undefined;

  return (
    <div className="with-side">
      <Editor
        label={`The definition of ${name}`}
        text={text}
        onChange={edit}
        problems={verdict?.errors}
        readOnly={!mayEdit}
      />
      <div className="stack side">
        {!mayEdit && <Notice tone="info">Changing it needs an admin's key.</Notice>}
        {isUnsaved && (
          <Form
            submitLabel={isOvertaken ? `Save over version ${version}` : 'Save'}
            buttons={draft && <Button onClick={discard}>Discard my changes</Button>}
            submit={async (muster) => {
              await methods(muster).put(text, version);
              await queries.invalidateQueries({ queryKey: [section, name] });
            }}
            onDone={() => toast('Saved. Tasks that start from now on use it.')}
          >
            {isOvertaken && (
              <Notice tone="warning">
                Version {version} was saved after you began. The Versions tab shows what it changed.
              </Notice>
            )}
            {verdict && <Verdict validation={verdict} />}
            <Fault error={validation.error} />
          </Form>
        )}
        {children}
      </div>
    </div>
  );
}
