import type { ReactNode } from 'react';
import type { Workflow } from '../../../sdk/index.js';
import { Field, Options, textIn } from '../../ui/field.js';
import { asText, sentence } from '../../ui/format.js';

type Input = Workflow['inputs'][number];

/** Apart from the form's other fields, whatever an input is called. */
const fieldOf = ({ name }: Input): string => `inputs.${name}`;

function InputField({ input }: { input: Input }): ReactNode {
  const { name, type, description = '', required } = input;
  const common = {
    name: fieldOf(input),
    required,
    defaultValue: input.default === undefined ? '' : asText(input.default),
  };
  const choices = type === 'boolean' ? [true, false] : type === 'list' ? undefined : input.choices;
  const control = choices ? (
    <select {...common}>
      {input.default === undefined && <option value="">Choose one</option>}
      <Options of={choices.map(asText)} />
    </select>
  ) : type === 'number' || type === 'integer' ? (
    <input {...common} type="number" step={type === 'number' ? 'any' : 1} />
  ) : (
    <textarea {...common} rows={type === 'string' ? 1 : 3} />
  );
  const hint = [description, type === 'list' && 'A list, as in ["a", "b"].', !required && 'Optional.']
    .filter(Boolean)
    .join(' ');
  return (
    <Field label={sentence(name)} hint={hint}>
      {control}
    </Field>
  );
}

export function InputFields({ workflow }: { workflow: Workflow }): ReactNode {
  return workflow.inputs.map((input) => <InputField key={input.name} input={input} />);
}

/** The server turns each text into its input's type. One that is blank, or as its default, is left to that. */
export function inputsIn(form: FormData, { inputs }: Workflow): Record<string, string> {
  const given = inputs.map((input) => [input, textIn(form, fieldOf(input))] as const);
  const isSet = ([input, text]: (typeof given)[number]): boolean =>
    text !== '' && text !== asText(input.default);
  return Object.fromEntries(given.filter(isSet).map(([{ name }, text]) => [name, text]));
}
