import {
  Bot,
  FileText,
  FlaskConical,
  Info,
  Lightbulb,
  LoaderCircle,
  Mail,
  Shrink,
  User,
  Wrench,
  type LucideIcon,
} from 'lucide-react';
import { memo, type ReactNode } from 'react';
import { isObject, parseJson } from '../../../../shared/json.js';
import type { Execution } from '../../../sdk/index.js';
import { Badge } from '../../ui/badge.js';
import { Code, Fold } from '../../ui/code.js';
import { costOf, count, duration, firstLine, number, sentence } from '../../ui/format.js';
import { Markdown } from '../../ui/markdown.js';

type Step = Execution['steps'][number];
type Call = Extract<Step, { type: 'model_call' }>;

const LOOKS: Partial<Record<Step['type'], [LucideIcon, string]>> = {
  advice: [Lightbulb, 'What it had learned'],
  prompt: [FileText, 'Prompt'],
  tool_result: [Wrench, 'Tool result'],
  check: [FlaskConical, 'Check'],
  answer: [User, 'Answer'],
  mail: [Mail, 'Mail'],
  compaction: [Shrink, 'Earlier turns compacted'],
  tools: [Wrench, 'Outside tools'],
  intent: [Wrench, 'About to call'],
};

const FAULTS: Partial<Record<Call['finish'], string>> = {
  length: 'Cut off at its length limit',
  refusal: 'Refused',
  error: 'Failed',
  lost: 'Lost with its worker',
};

function Frame({
  icon: Icon,
  title,
  notes,
  children,
}: {
  icon: LucideIcon;
  title: ReactNode;
  notes: (string | false)[];
  children: ReactNode;
}): ReactNode {
  return (
    <li className="step">
      <span className="step-icon">
        <Icon className={Icon === LoaderCircle ? 'spin' : undefined} />
      </span>
      <div className="stack grow">
        <div className="row wrap">
          <h2 className="row grow">{title}</h2>
          <span className="muted small">{notes.filter(Boolean).join(' · ')}</span>
        </div>
        {children}
      </div>
    </li>
  );
}

/** Undefined unless the text is a JSON object. */
function fieldsOf(text: string): [string, unknown][] | undefined {
  const value = parseJson(text);
  return isObject(value) ? Object.entries(value) : undefined;
}

const textOf = (value: unknown): string =>
  typeof value === 'string' ? value : JSON.stringify(value, null, 2);

/** Each argument is shown apart, so that a file's content reads as a file and not as one escaped string. */
function ToolCall({ call }: { call: Call['tool_calls'][number] }): ReactNode {
  const fields = fieldsOf(call.arguments) ?? [['arguments', call.arguments]];
  const title = (
    <>
      <code className="strong">{call.name}</code>
      <span className="muted clip">{firstLine(textOf(fields[0]?.[1] ?? '')).slice(0, 200)}</span>
    </>
  );
  return (
    <div className="card tool-call">
      <Fold title={title}>
        {fields.map(([name, value]) => (
          <div key={name}>
            <div className="muted small">{name}</div>
            <Code text={textOf(value)} />
          </div>
        ))}
      </Fold>
    </div>
  );
}

function ModelCall({ call }: { call: Call }): ReactNode {
  const { model, finish, text, usage, duration_ms, cut_bytes, tool_calls } = call;
  if (finish === 'in_flight')
    return <Frame icon={LoaderCircle} title={`Waiting for ${model}`} notes={[]} children={null} />;
  const fault = FAULTS[finish];
  const json = fieldsOf(text);
  const notes = [
    `${number(usage.input_tokens)} in, ${number(usage.output_tokens)} out`,
    usage.cached_input_tokens > 0 && `${number(usage.cached_input_tokens)} cached by the provider`,
    call.cached ? 'From the cache' : costOf(usage),
    duration(duration_ms),
    cut_bytes > 0 && `${count(cut_bytes, 'byte')} left out to fit`,
  ];
  return (
    <Frame
      icon={Bot}
      title={
        <>
          {model} {fault && <Badge tone="bad">{fault}</Badge>}
        </>
      }
      notes={notes}
    >
      {text && (json ? <Code text={textOf(Object.fromEntries(json))} /> : <Markdown text={text} />)}
      {tool_calls.map((one, index) => (
        <ToolCall key={index} call={one} />
      ))}
    </Frame>
  );
}

export const StepView = memo(function StepView({ step }: { step: Step }): ReactNode {
  if (step.type === 'model_call') return <ModelCall call={step} />;
  const [icon, title] = LOOKS[step.type] ?? [Info, sentence(step.type)];
  const notes =
    'files' in step
      ? [step.files.length > 0 && `Changed ${step.files.join(', ')}`, duration(step.duration_ms)]
      : [];
  return (
    <Frame icon={icon} title={title} notes={notes}>
      {step.type === 'prompt' && (
        <Fold title="System prompt">
          <Code text={step.system} />
        </Fold>
      )}
      {step.text && <Code text={step.text} />}
    </Frame>
  );
});
