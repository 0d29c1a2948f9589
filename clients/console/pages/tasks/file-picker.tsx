import { FilePlus, FolderPlus, X } from 'lucide-react';
import { useRef, useState, type ChangeEvent, type ReactNode } from 'react';
import { Button } from '../../ui/button.js';
import { count, describeBytes } from '../../ui/format.js';
import { Fault } from '../../ui/notice.js';
import { MAX_BYTES, pick, type Picked } from './read-files.js';

interface Props {
  readonly picked: readonly Picked[];
  readonly onChange: (picked: Picked[]) => void;
}

export function FilePicker({ picked, onChange }: Props): ReactNode {
  const files = useRef<HTMLInputElement>(null);
  const folder = useRef<HTMLInputElement>(null);
  const [leftOut, setLeftOut] = useState(0);
  const [error, setError] = useState<Error | null>(null);

  function add({ target }: ChangeEvent<HTMLInputElement>): void {
    try {
      const result = pick(picked, target.files ?? []);
      onChange(result.picked);
      setLeftOut(result.leftOut);
      setError(null);
    } catch (fault) {
      setError(fault as Error);
    }
    // So that picking the same file again counts as a change.
    target.value = '';
  }

  return (
    <fieldset className="field">
      <legend>Files</legend>
      <input ref={files} type="file" multiple hidden onChange={add} />
      <input ref={folder} type="file" hidden onChange={add} {...{ webkitdirectory: '' }} />
      <div className="row wrap">
        <Button icon={FilePlus} onClick={() => files.current?.click()}>
          Add files
        </Button>
        <Button icon={FolderPlus} onClick={() => folder.current?.click()}>
          Add a folder
        </Button>
        {picked.length > 1 && (
          <Button tone="quiet" onClick={() => onChange([])}>
            Remove all {picked.length}
          </Button>
        )}
      </div>
      {picked.length > 0 && (
        <ul className="picked plain">
          {picked.map(({ path, file }) => (
            <li key={path} className="row">
              <code className="grow clip">{path}</code>
              <span className="muted small">{describeBytes(file.size)}</span>
              <Button
                icon={X}
                label={`Remove ${path}`}
                tone="quiet"
                onClick={() => onChange(picked.filter((one) => one.path !== path))}
              />
            </li>
          ))}
        </ul>
      )}
      <div className="muted small">
        Text files, up to {describeBytes(MAX_BYTES)} in all. Agents cannot change the tests that you supply.
        {leftOut > 0 && ` Left out: ${count(leftOut, 'file')} from .git, .env, node_modules and the like.`}
      </div>
      <Fault error={error} />
    </fieldset>
  );
}
