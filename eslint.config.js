import { existsSync } from 'node:fs';
import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import reactHooks from 'eslint-plugin-react-hooks';
import tseslint from 'typescript-eslint';

const folders = (...names) => `^(\\.\\./)+(${names.join('|')})/`;
const AWS = '^(@aws-sdk/|aws-cdk-lib|constructs$|@middy/)';

/** Imports point towards the domain. Each entry lists what one layer must not reach. */
const layer = (files, message, patterns, ignores = []) => ({
  files,
  ignores,
  rules: {
    'no-restricted-imports': ['error', { patterns: patterns.map((regex) => ({ regex, message })) }],
  },
});

export default defineConfig(
  globalIgnores(['dist', 'cdk.out', 'coverage', '.muster']),
  js.configs.recommended,
  {
    files: ['**/*.{ts,tsx}'],
    ignores: ['test/**', '*.config.ts'],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-module-boundary-types': 'error',
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': [
        'error',
        { ignoreArrowShorthand: true, ignoreVoidReturningFunctions: true },
      ],
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
      // These two walk the members of every value's type, which for zod's schemas costs more than all other
      // rules together. The project declares no enum.
      '@typescript-eslint/no-unsafe-class-instance-assignment': 'off',
      '@typescript-eslint/no-unsafe-enum-assignment': 'off',
    },
  },
  // The peers' benchmark is a package of its own. Until that is installed, it gets the rules that need no types.
  existsSync(`${import.meta.dirname}/bench/peers/node_modules`)
    ? []
    : { files: ['bench/peers/**'], extends: [tseslint.configs.disableTypeChecked] },
  {
    files: ['clients/console/**/*.{ts,tsx}'],
    plugins: { 'react-hooks': reactHooks },
    rules: { 'react-hooks/rules-of-hooks': 'error', 'react-hooks/exhaustive-deps': 'error' },
  },
  {
    files: ['test/**/*.ts', '*.config.ts'],
    extends: [tseslint.configs.recommended],
    rules: { '@typescript-eslint/no-explicit-any': 'off' },
  },
  {
    files: ['shared/sandbox/runtime/*.cjs'],
    languageOptions: { globals: { __dirname: 'readonly', process: 'readonly', setImmediate: 'readonly' } },
  },
  layer(['shared/**'], 'Shared code knows neither a deployment nor a client.', [
    folders('bin', 'lib', 'local', 'functions', 'clients'),
  ]),
  layer(
    ['shared/**'],
    'Shared code reaches AWS and the local host only through ports.',
    [folders('bin', 'lib', 'local', 'functions', 'clients', 'aws'), AWS],
    ['shared/aws/**'],
  ),
  layer(['shared/domain/**'], 'The domain is pure: it may import zod, errors and hashing only.', [
    '^(?!\\./|zod$|\\.\\./(errors|hash)\\.js$)',
  ]),
  layer(['local/**'], 'The local deployment does not depend on AWS or on clients.', [
    folders('bin', 'lib', 'functions', 'clients', 'shared/aws'),
    AWS,
  ]),
  layer(['functions/**', 'lib/**'], 'The AWS deployment does not depend on the local one or on clients.', [
    folders('bin', 'local', 'clients'),
  ]),
  layer(['clients/**'], 'Clients reach tasks only through the HTTP API.', [
    folders('bin', 'lib', 'local', 'functions', 'shared/(core|execution|agents|ports|aws)'),
    AWS,
  ]),
);
