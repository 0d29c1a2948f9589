import react from '@vitejs/plugin-react';
import { defaultClientConditions, defineConfig } from 'vite';

export default defineConfig({
  base: '/console/',
  plugins: [react()],
  logLevel: 'warn',
  // For `npx vite clients/console`, beside a running `muster serve`.
  server: { proxy: { '^/(?!console)': process.env.MUSTER_URL ?? 'http://127.0.0.1:7411' } },
  // The Markdown parser's build for pages decodes entities through innerHTML, which the content security policy forbids.
  resolve: { conditions: ['worker', ...defaultClientConditions] },
  build: {
    outDir: '../../dist/console',
    emptyOutDir: true,
    // The policy allows no `data:` URL.
    assetsInlineLimit: 0,
    // In AWS each file costs an invocation, and a small account has few.
    cssCodeSplit: false,
    cssTarget: ['chrome123', 'firefox128', 'safari17.5'],
    license: { fileName: 'LICENSES.txt' },
    reportCompressedSize: false,
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
});
