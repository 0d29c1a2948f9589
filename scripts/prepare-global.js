/**
 * Makes `npm install --global git+URL` work. npm prepares its clone with `--global` still set, so it installs none of
 * the build's tools, and leaves a link to the clone, which it then deletes, where the package belongs.
 * This is JavaScript because it runs before there is a compiler.
 */
import { execSync } from 'node:child_process';
import { existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join, sep } from 'node:path';
import { cwd, env } from 'node:process';

const isNpmsClone = cwd().includes(`${sep}_cacache${sep}`);

if (isNpmsClone && !existsSync('node_modules')) {
  execSync('npm ci --global=false --location=project --prefix . --include=dev --ignore-scripts', {
    stdio: 'inherit',
  });
}

const installed = join(env.npm_config_global_prefix ?? '', 'lib/node_modules/muster-agents');
if (isNpmsClone && existsSync(installed) && realpathSync(installed) === cwd()) {
  unlinkSync(installed);
  mkdirSync(installed);
}
