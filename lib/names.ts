/** `dead-letters` becomes `DeadLetters`. Logical ids follow from this, so a change would replace resources. */
export function constructIdOf(name: string): string {
  return name.replace(/(?:^|-)(\w)/g, (_match, initial: string) => initial.toUpperCase());
}

export function byName<Name extends string, Value>(
  names: readonly Name[],
  create: (name: Name) => Value,
): Record<Name, Value> {
  return Object.fromEntries(names.map((name) => [name, create(name)])) as Record<Name, Value>;
}
