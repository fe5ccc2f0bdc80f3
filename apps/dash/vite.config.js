import { fileURLToPath } from 'node:url';
import { compression } from 'vite-plugin-compression2';

const sourceOf = (library) => fileURLToPath(new URL(`../../libs/${library}/src`, import.meta.url));

export default {
  plugins: [compression({ algorithms: ['gzip'] })],
  resolve: { alias: { '#contract': sourceOf('contract'), '#domain': sourceOf('domain') } },
  build: {
    outDir: '../../dist/apps/dash',
    emptyOutDir: true,
    // The content security policy allows no data: URLs.
    assetsInlineLimit: 0,
    // The first versions with light-dark(), on which the themes rest.
    cssTarget: ['chrome123', 'firefox120', 'safari17.5'],
    rolldownOptions: {
      // "use client" in a library matters only to server rendering.
      onwarn: (warning, warn) => warning.code === 'MODULE_LEVEL_DIRECTIVE' || warn(warning),
    },
    license: { fileName: 'licenses.md' },
  },
};
