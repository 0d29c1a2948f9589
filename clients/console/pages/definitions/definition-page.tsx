import { Plus, Trash2, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import type { AccessRole } from '../../../../shared/access/roles.js';
import type { DefinitionVersion } from '../../../sdk/index.js';
import { orNull, useRead } from '../../api/queries.js';
import { DialogAction } from '../../ui/action.js';
import { Badge } from '../../ui/badge.js';
import { Field, textIn } from '../../ui/field.js';
import { sentence } from '../../ui/format.js';
import { pathOf } from '../../ui/links.js';
import { Loaded } from '../../ui/loaded.js';
import { Page, Tabs } from '../../ui/page.js';
import { EditorTab } from './editor-tab.js';
import type { Definition, Written } from './kind.js';
import { VersionsTab } from './versions-tab.js';

export function VersionBadge({ of: { origin, version } }: { of: DefinitionVersion }): ReactNode {
  if (origin === 'built_in') return <Badge>Built in</Badge>;
  return (
    <Badge tone="info">
      {origin === 'override' ? 'Override, version' : 'Version'} {version}
    </Badge>
  );
}

export function NameField(): ReactNode {
  return (
    <Field label="Name" hint="Lower-case letters, digits, hyphens and underscores.">
      <input name="name" required pattern="[a-z0-9][a-z0-9_\-]*" spellCheck={false} />
    </Field>
  );
}

export function NewDefinition({
  section,
  noun,
  needs = 'admin',
}: {
  section: string;
  noun: string;
  needs?: AccessRole;
}): ReactNode {
  const [, navigate] = useLocation();
  return (
    <DialogAction
      icon={Plus}
      tone="primary"
      needs={needs}
      title={`New ${noun}`}
      fields={<NameField />}
      submitLabel="Open the editor"
      submit={(_, form) => Promise.resolve(textIn(form, 'name'))}
      onDone={(name) => navigate(pathOf(section, name, 'definition'))}
    >
      New {noun}
    </DialogAction>
  );
}

function Remove({
  definition: { section, name, methods },
  live,
}: {
  definition: Definition;
  live: Written;
}): ReactNode {
  const [, navigate] = useLocation();
  const isOverride = live.origin === 'override';
  return (
    <DialogAction
      icon={isOverride ? Undo2 : Trash2}
      needs="admin"
      isFinal
      title={isOverride ? 'Go back to the built-in?' : `Delete ${name}?`}
      text="Its versions are kept, and running tasks keep the one that they began with."
      submitLabel={isOverride ? 'Use the built-in' : 'Delete it'}
      submit={(muster) => methods(muster).remove(live.version)}
      onDone={() => isOverride || navigate(pathOf(section))}
    >
      {isOverride ? 'Reset' : 'Delete'}
    </DialogAction>
  );
}

interface Props<View extends Written> {
  readonly definition: Definition<View>;
  readonly tab: string | undefined;
  /** Stands beside the editor. */
  readonly side: (live: View | null) => ReactNode;
  /** Tabs before the editor's, for one that has been saved. */
  readonly tabs?: Readonly<Record<string, (live: View) => ReactNode>>;
}

export function DefinitionPage<View extends Written & { description?: string | undefined }>({
  definition,
  tab,
  side,
  tabs,
}: Props<View>): ReactNode {
  const { section, name, methods } = definition;
  const query = useRead([section, name], (muster, options) => orNull(methods(muster).get(options)));
  const editor = (live: View | null): ReactNode => (
    <EditorTab definition={definition} live={live}>
      {side(live)}
    </EditorTab>
  );
  const all = Object.entries({
    ...tabs,
    definition: editor,
    versions: (live: View) => <VersionsTab definition={definition} live={live} />,
  });
  const current = all.find(([one]) => one === tab) ?? all[0];
  return (
    <Loaded query={query}>
      {(live) => (
        <Page
          title={name}
          badge={live ? <VersionBadge of={live} /> : <Badge tone="warning">Not saved</Badge>}
          about={live?.description && sentence(live.description.charAt(0)) + live.description.slice(1)}
          parent={[sentence(section), pathOf(section)]}
          actions={live && live.origin !== 'built_in' && <Remove definition={definition} live={live} />}
        >
          {live && (
            <Tabs
              label="Views"
              tabs={all.map(([one]) => ({
                title: sentence(one),
                href: pathOf(section, name, one),
                isCurrent: one === current?.[0],
              }))}
            />
          )}
          {live ? current?.[1](live) : editor(null)}
        </Page>
      )}
    </Loaded>
  );
}
