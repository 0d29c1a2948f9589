/** Filters live in the address, so that a filtered list can be linked to. */
import { Search } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import { useSearchParams } from 'wouter';
import { sentence } from './format.js';

/** The address's query, with one parameter set or taken out. */
export function searchWith(name: string, value: string | undefined): URLSearchParams {
  const search = new URLSearchParams(location.search);
  if (value) search.set(name, value);
  else search.delete(name);
  return search;
}

export function useParam(
  name: string,
): [value: string | undefined, set: (value: string | undefined) => void] {
  const [params, setParams] = useSearchParams();
  const set = (value: string | undefined): void => setParams(searchWith(name, value), { replace: true });
  return [params.get(name) ?? undefined, set];
}

/** Undefined unless the address holds one of the choices. */
export function useChoice<Choice extends string>(
  name: string,
  choices: readonly Choice[],
): Choice | undefined {
  const [value] = useParam(name);
  return choices.find((choice) => choice === value);
}

/** The value, once it has stopped changing. */
export function useSettled<Value>(value: Value, ms = 200): Value {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), ms);
    return () => clearTimeout(timer);
  }, [value, ms]);
  return settled;
}

export function SearchFilter({ name = 'search', label }: { name?: string; label: string }): ReactNode {
  const [value = '', set] = useParam(name);
  return (
    <div className="search">
      <Search />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        maxLength={200}
        value={value}
        onChange={({ target }) => set(target.value)}
      />
    </div>
  );
}

interface ChoiceProps {
  readonly name: string;
  readonly label: string;
  /** What no choice means. */
  readonly otherwise: string;
  readonly choices: readonly string[];
  readonly describe?: (choice: string) => string;
}

export function ChoiceFilter({
  name,
  label,
  otherwise,
  choices,
  describe = sentence,
}: ChoiceProps): ReactNode {
  const [value = '', set] = useParam(name);
  return (
    <select aria-label={label} value={value} onChange={({ target }) => set(target.value)}>
      <option value="">{otherwise}</option>
      {choices.map((choice) => (
        <option key={choice} value={choice}>
          {describe(choice)}
        </option>
      ))}
    </select>
  );
}
