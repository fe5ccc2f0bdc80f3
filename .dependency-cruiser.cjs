// `#name/file` imports resolve into dist/, so every rule matches a path with or without that prefix.
const under = (folders) => `^(dist/)?(${folders})/`;
const forbid = (name, from, to) => ({ name, severity: 'error', from, to });
const importsOnly = (lib, others) =>
  forbid(
    `${lib}-imports`,
    { path: `^libs/${lib}/` },
    { path: under('libs'), pathNot: under(`libs/(domain|contract|${lib}|${others})`) },
  );

// A folder of the domain imports only those before it.
const domainFolders =
  'model clock indexes project repositories directory settings org forge memories previews messages comments overlap claims outsiders questions filing delivery review jobs shipping schedule dispatch issues imports mirror notifications overview audit'.split(
    ' ',
  );
const domain = (folders) => `^libs/domain/src/(${folders})/`;
const featureEvents = `${domain('(?!model)[^/]+')}events\\.ts$`;
const domainOrder = [
  ...domainFolders.map((folder, index) => {
    const allowed = [domain(domainFolders.slice(0, index + 1).join('|'))];
    // Events lie below the project that folds them, and so below every decision.
    if (index >= domainFolders.indexOf('project')) allowed.push(featureEvents);
    return forbid(`domain-order-${folder}`, { path: domain(folder) }, { path: '^libs/domain/', pathNot: allowed });
  }),
  forbid('domain-folder-is-listed', { path: '^libs/domain/', pathNot: domain(domainFolders.join('|')) }, {}),
  forbid(
    'events-import-only-the-model',
    { path: featureEvents },
    { path: '^libs/domain/', pathNot: [domain('model'), featureEvents] },
  ),
];

module.exports = {
  forbidden: [
    forbid('no-cycles', {}, { circular: true }),
    ...domainOrder,
    forbid('no-unresolved', {}, { couldNotResolve: true }),
    forbid('libs-know-no-apps', { path: under('libs') }, { path: under('apps') }),
    forbid('libs-know-no-nest', { path: under('libs') }, { path: 'node_modules/@nestjs/' }),
    forbid(
      'libs-import-only-domain-contract-and-the-store-basics',
      { path: '^libs/([^/]+)/', pathNot: '^libs/(agent|backup|runner)/' },
      {
        path: under('libs'),
        pathNot: [
          under('libs/(domain|contract|$1)'),
          'libs/store/src/(port|store-url|sqlite/(connection|held-files)|postgres/(database|literals|migrate))\\.',
        ],
      },
    ),
    importsOnly('agent', 'workspace'),
    importsOnly('runner', 'agent|forge|workspace'),
    importsOnly('backup', 'engine|store|views'),
    forbid('contract-stands-alone', { path: under('libs/contract') }, { path: under('libs/(?!contract)[^/]+') }),
    forbid('domain-has-no-io', { path: under('libs/domain') }, { dependencyTypes: ['core'] }),
    forbid('domain-has-no-store', { path: under('libs/domain') }, { path: under('libs/store') }),
    forbid('gateway-knows-no-cli', { path: under('apps/gateway') }, { path: under('apps/cli') }),
    forbid(
      'cli-loads-the-gateway-lazily',
      { path: under('apps/cli') },
      { path: under('apps/gateway'), dynamic: false, dependencyTypesNot: ['type-only'] },
    ),
  ],
  options: {
    doNotFollow: { path: ['node_modules', '^dist/'] },
    exclude: { path: ['\\.test\\.ts$', '/testing/'] },
    tsConfig: { fileName: 'tsconfig.json' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
};
