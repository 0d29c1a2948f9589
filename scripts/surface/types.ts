/** Reads what modules export through TypeScript's checker, so that a type inferred from a schema is seen whole. */
import ts from 'typescript';
import { fixed, objectOf, type Entry, type Shape, type Surface } from './shape.js';

const { TypeFlags: Is, SymbolFlags, ModifierFlags } = ts;

const PRIMITIVES = [
  [Is.String | Is.TemplateLiteral | Is.StringMapping, 'string'],
  [Is.Number, 'number'],
  [Is.Null, 'null'],
  [Is.Undefined | Is.Void, 'undefined'],
  [Is.NonPrimitive, 'object'],
  [Is.Never, 'never'],
  [Is.TypeParameter, 'a type parameter'],
] as const;

/** Another's generic types whose first argument is what they hold. */
const CONTAINERS = /^(Promise|Async(Generator|Iterable)|Iterable|ZodType|(Readonly)?Set)$/;

const isForeign = ({ declarations = [] }: ts.Symbol): boolean =>
  declarations.length > 0 &&
  declarations.every((one) => one.getSourceFile().fileName.includes('/node_modules/'));

function isHidden({ name, valueDeclaration }: ts.Symbol): boolean {
  const modifiers = valueDeclaration ? ts.getCombinedModifierFlags(valueDeclaration) : ModifierFlags.None;
  return (
    /^(#|__[@#]|prototype$)/.test(name) || (modifiers & ModifierFlags.NonPublicAccessibilityModifier) !== 0
  );
}

const byText = (one: Shape, other: Shape): number => (JSON.stringify(one) < JSON.stringify(other) ? -1 : 1);

class TypeReader {
  readonly definitions: Record<string, Shape> = {};
  readonly #names = new Map<ts.Type, string>();
  /** The types that are being read, outermost first. */
  readonly #open: ts.Type[] = [];

  constructor(private readonly checker: ts.TypeChecker) {}

  read(module: ts.Symbol): Surface {
    const { checker } = this;
    const entries: Record<string, Entry> = {};
    const exported = checker.getExportsOfModule(module).map((alias) => {
      const symbol = alias.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(alias) : alias;
      const type = symbol.flags & SymbolFlags.Type ? checker.getDeclaredTypeOfSymbol(symbol) : undefined;
      const isValue =
        symbol.flags & SymbolFlags.Value && !alias.declarations?.some(ts.isTypeOnlyExportDeclaration);
      return { name: alias.name, symbol, type, isValue };
    });
    exported.sort((one, other) => (one.name < other.name ? -1 : 1));
    for (const { name, type } of exported) if (type && !this.#names.has(type)) this.#names.set(type, name);
    for (const { name, symbol, type, isValue } of exported) {
      if (type) entries[`type ${name}`] = { flow: 'either', ...this.#shapeOf(type) };
      if (type && this.#names.get(type) === name) this.definitions[name] = this.#expand(type);
      if (isValue)
        entries[name] = {
          flow: 'out',
          ...(isForeign(symbol) ? {} : this.#shapeOf(checker.getTypeOfSymbol(symbol))),
        };
    }
    return { entries, definitions: this.definitions };
  }

  #shapeOf(type: ts.Type): Shape {
    const name = this.#names.get(type);
    if (name) return { $ref: name };
    if (this.#open.includes(type)) return { type: 'itself' };
    this.#open.push(type);
    const shape = this.#expand(type);
    this.#open.pop();
    return shape;
  }

  #expand(type: ts.Type): Shape {
    const { checker } = this;
    if (type.flags & (Is.Any | Is.Unknown)) return {};
    if (type.flags & Is.Boolean) return { type: 'boolean' };
    if (type.flags & Is.EnumLike) return { type: checker.typeToString(type).replace(/\..*/, '') };
    if (type.flags & Is.BooleanLiteral) return fixed(checker.typeToString(type) === 'true');
    if (type.isLiteral()) return fixed(type.value);
    const [, primitive] = PRIMITIVES.find(([flags]) => type.flags & flags) ?? [];
    if (primitive) return { type: primitive };
    if (type.isUnion()) return this.#unionOf(type.types);

    const held = (): Shape[] =>
      checker.getTypeArguments(type as ts.TypeReference).map((one) => this.#shapeOf(one));
    if (checker.isTupleType(type)) return { type: 'array', prefixItems: held() };
    if (checker.isArrayType(type)) return { type: 'array', items: held()[0] };
    const symbol = type.getSymbol();
    if (symbol && symbol.flags & (SymbolFlags.Class | SymbolFlags.Interface) && isForeign(symbol))
      return { type: symbol.name, ...(CONTAINERS.test(symbol.name) && { items: held()[0] }) };
    if (symbol && symbol.flags & SymbolFlags.Function && isForeign(symbol)) return { type: symbol.name };

    const signatures = [...type.getCallSignatures(), ...type.getConstructSignatures()];
    const functions = signatures.map((signature) => this.#functionOf(signature));
    return functions.length > 1 ? { anyOf: functions } : (functions[0] ?? this.#objectOf(type));
  }

  /** The checker orders a union by when it met each member, so the members are sorted. */
  #unionOf(members: readonly ts.Type[]): Shape {
    const shapes = members.map((member) => this.#shapeOf(member)).sort(byText);
    const distinct = [...new Map(shapes.map((shape) => [JSON.stringify(shape), shape])).values()];
    const values = distinct.filter((shape) => 'const' in shape).map((shape) => shape.const);
    const anyOf = distinct.filter((shape) => !('const' in shape));
    if (values.length > 0) anyOf.push({ enum: values });
    return anyOf.length > 1 ? { anyOf } : (anyOf[0] ?? {});
  }

  /** That a member may be left out is recorded apart from its type. */
  #memberOf(symbol: ts.Symbol, isOptional: boolean): Shape {
    const type = this.checker.getTypeOfSymbol(symbol);
    if (!isOptional || !type.isUnion()) return this.#shapeOf(type);
    return this.#unionOf(type.types.filter(({ flags }) => !(flags & Is.Undefined)));
  }

  #objectOf(type: ts.Type): Shape {
    const properties: Record<string, Shape> = {};
    const required: string[] = [];
    const members = type.getProperties().filter((member) => !isHidden(member) && !isForeign(member));
    for (const member of members.sort((one, other) => (one.name < other.name ? -1 : 1))) {
      const isOptional = (member.flags & SymbolFlags.Optional) !== 0;
      properties[member.name] = this.#memberOf(member, isOptional);
      if (!isOptional) required.push(member.name);
    }
    for (const name of this.#foreignBasesOf(type)) properties[`extends ${name}`] = {};
    const index = type.getStringIndexType();
    return {
      ...objectOf(properties, required),
      ...(index && { additionalProperties: this.#shapeOf(index) }),
    };
  }

  #foreignBasesOf(type: ts.Type): string[] {
    return (type.getBaseTypes() ?? []).flatMap((base) => {
      const symbol = base.getSymbol();
      return symbol && isForeign(symbol) ? [symbol.name] : this.#foreignBasesOf(base);
    });
  }

  #functionOf(signature: ts.Signature): Shape {
    const properties: Record<string, Shape> = {};
    const required: string[] = [];
    for (const [index, parameter] of signature.parameters.entries()) {
      const declared = parameter.valueDeclaration;
      const isOptional =
        !!declared &&
        ts.isParameter(declared) &&
        (!!declared.dotDotDotToken || this.checker.isOptionalParameter(declared));
      properties[`argument ${index + 1}`] = this.#memberOf(parameter, isOptional);
      if (!isOptional) required.push(`argument ${index + 1}`);
    }
    const result = signature.getReturnType();
    // What a function such as `defineAdapter` hands back was written by its caller, and is no promise of Muster's.
    const isEcho =
      !!signature.typeParameters &&
      signature.parameters.some((one) => this.checker.getTypeOfSymbol(one).symbol === result.symbol);
    const returns = isEcho ? { type: 'its argument' } : this.#shapeOf(result);
    return { type: 'function', parameters: objectOf(properties, required), returns };
  }
}

/** A surface for each module. */
export function typeSurface(modules: Readonly<Record<string, string>>): Record<string, Surface> {
  const program = ts.createProgram(Object.values(modules), {
    strict: true,
    target: ts.ScriptTarget.ES2023,
    module: ts.ModuleKind.NodeNext,
    lib: ['lib.es2023.d.ts'],
    types: ['node'],
  });
  const checker = program.getTypeChecker();
  return Object.fromEntries(
    Object.entries(modules).map(([name, path]) => {
      const source = program.getSourceFile(path);
      const module = source && checker.getSymbolAtLocation(source);
      if (!module) throw new Error(`${path} is not a module.`);
      return [name, new TypeReader(checker).read(module)];
    }),
  );
}
