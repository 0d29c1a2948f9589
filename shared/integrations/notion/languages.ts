/** Notion refuses a code block in a language that it does not list. */
const LANGUAGES = new Set(
  `abap abc agda arduino assembly bash basic bnf c c# c++ clojure coffeescript coq css dart dhall diff docker ebnf
  elixir elm erlang f# flow fortran gherkin glsl go graphql groovy haskell hcl html idris java javascript json julia
  kotlin latex less lisp livescript lua makefile markdown markup matlab mathematica mermaid nix objective-c ocaml
  pascal perl php powershell prolog protobuf purescript python r racket reason ruby rust sass scala scheme scss shell
  smalltalk solidity sql swift toml typescript vb.net verilog vhdl webassembly xml yaml`.split(/\s+/),
);

const OTHER_NAMES: Readonly<Record<string, readonly string[]>> = {
  assembly: ['asm'],
  'c#': ['cs', 'csharp'],
  'c++': ['cpp', 'cc', 'hpp'],
  diff: ['patch'],
  docker: ['dockerfile'],
  'f#': ['fsharp'],
  go: ['golang'],
  hcl: ['terraform', 'tf'],
  javascript: ['js', 'jsx', 'mjs', 'cjs'],
  json: ['jsonc', 'jsonl', 'json5'],
  kotlin: ['kt'],
  latex: ['tex'],
  makefile: ['make'],
  markdown: ['md'],
  'objective-c': ['objc'],
  powershell: ['ps1', 'pwsh'],
  protobuf: ['proto'],
  python: ['py', 'python3'],
  ruby: ['rb'],
  rust: ['rs'],
  shell: ['sh', 'zsh', 'console'],
  typescript: ['ts', 'tsx'],
  webassembly: ['wasm', 'wat'],
  yaml: ['yml'],
};

export function languageOf(fence: string): string {
  const name = fence.toLowerCase();
  if (LANGUAGES.has(name)) return name;
  return Object.entries(OTHER_NAMES).find(([, names]) => names.includes(name))?.[0] ?? 'plain text';
}
