import { expect, test } from '@jest/globals';
import { exportedColumns } from '../sheets/exported-columns.js';
import { each, linksOf, offeredOf, read, refusal } from '../testing/scratch.js';

const sheet = (text: string, ...map: string[]) => read('tasks.csv', text, { map });

test('a plain sheet gives every field', async () => {
  const backlog = await sheet(
    'ID,Title,Description,Status,Priority,Labels,Blocked by,Parent,Due,Files\n1,A,Text,Doing,HIGH,"x, y",#2 3,3,4 March 2026,"src/{a,b}.ts; ./docs/"\n002,B,,,,,none,,,\n3.0,C,,,,,,,,',
  );
  expect(backlog.issues[0]).toMatchObject({
    body: 'Text',
    status: 'todo',
    priority: 'high',
    labels: ['x', 'y'],
    dueAt: '2026-03-04T23:59:59.000Z',
    touches: ['src/{a,b}.ts', 'docs/'],
  });
  expect(linksOf(backlog)).toEqual(['1 parent 3.0', '1 blocked_by 002', '1 blocked_by 3.0']);
  expect(backlog.warnings).toEqual([]);
});

test.each([
  ['semicolons', 'sep=;\ntitle;status\nA, b;done'],
  ['tabs', 'title\tnotes\tstatus\nA, b\t\tdone'],
  ['case and spaces', ' TITLE , Status \n "A, b" , DONE '],
  ['a title and empty rows', 'Task\nSpring plan,\n,\n\ntitle,status\n,\n"A, b",done\n\n'],
  ['a code fence', '```csv\ntitle,status\n"A, b",done\n```\n'],
  ['a row of totals', 'title,status,hours\n"A, b",done,3\nTotal,,3'],
  ['a repeated header', 'title,status\n"A, b",done\ntitle,status'],
  ['a column of ticks', 'Task,Done\n"A, b",TRUE'],
])('a sheet with %s reads as a clean one', async (_, text) => {
  expect((await sheet(text)).issues).toMatchObject([{ title: 'A, b', status: 'done' }]);
});

test('a lone column keeps its commas', async () => {
  expect(each(await sheet('title\nA, b\n5" disk'), 'title')).toEqual(['A, b', '5" disk']);
});

test('links may name titles, unless several rows have that title', async () => {
  const backlog = await sheet('id,title,depends on\n1,"Plan, roughly",\n2,Twin,"plan, roughly"\n3,Twin,\n4,Last,Twin');
  expect(linksOf(backlog)).toEqual(['2 blocked_by 1']);
  expect(backlog.warnings).toEqual([expect.stringContaining('several rows')]);
});

test('a row that unquoted commas shifted is reported with its line, not misread', async () => {
  const backlog = await sheet('title,notes,status\r\nA,"x\r\ny",done\r\nB,this, that,done\r\n');
  expect(each(backlog, 'title')).toEqual(['A']);
  expect(backlog.skipped).toEqual([expect.stringMatching(/^tasks.csv:4: it has 4 cells under 3/)]);
});

test.each(['title,status\nA,todo\n"B,todo\nC,todo', 'title,status\nA,todo\n"B,todo\nC,todo\n"D",todo'])(
  'a quote that would swallow rows is refused: %j',
  async (text) => {
    await expect(sheet(text)).rejects.toMatchObject(refusal('INVALID', /^tasks.csv:3: a quote/));
  },
);

test('without a title column, the refusal lists the header, and no row passes for one', async () => {
  await expect(sheet('ID,Kind,Status,Priority\n1,Task,Done,a,b,c')).rejects.toMatchObject(
    refusal('INVALID', /"ID", "Kind".*--map column:/),
  );
  await expect(sheet('name,email\nA,a@example.com')).rejects.toMatchObject(refusal('INVALID', /no title column/));
});

test('descriptions stand in for missing titles, and unknown columns stay in the body, with warnings', async () => {
  const backlog = await sheet('Description,Status,Effort\nBuild it,todo,2 days');
  expect(backlog.issues).toMatchObject([{ title: 'Build it', body: 'Effort: 2 days' }]);
  expect(backlog.warnings).toEqual([expect.stringContaining('gives the titles'), expect.stringContaining('"Effort"')]);
});

test('--map settles columns, statuses, priorities and people, and reports what it did not match', async () => {
  const map = [
    'column:what=title',
    'column:Cost=ignore',
    'status:Легал=done',
    'priority:1=urgent',
    'person:dev one=dev',
    'status:Typo=done',
  ];
  const backlog = await sheet('What,Status,Priority,Owner,Cost\nA,легал,1,Dev One,9\nB,,,Dev Two,9', ...map);
  expect(backlog.issues[0]).toMatchObject({
    status: 'done',
    priority: 'urgent',
    assignee: 'dev',
    body: 'Formerly assigned to Dev One.',
  });
  expect(each(backlog, 'assignee')).toEqual(['dev', undefined]);
  expect(backlog.warnings).toEqual(['--map "status:Typo=done" matched nothing.']);
});

test.each(['nonsense', 'status:a=doing', 'column:title=colour', 'encoding=klingon'])(
  '--map %s is refused',
  async (entry) => {
    await expect(sheet('title\nA', entry)).rejects.toMatchObject(refusal('INVALID', /^--map/));
  },
);

test('a date that can be read two ways needs another date or the flag', async () => {
  const text = 'title,due\nA,03/04/2026\n';
  await expect(sheet(text)).rejects.toMatchObject(refusal('INVALID', /"03\/04\/2026" \(tasks.csv:2\).*--date-order/));
  await expect(sheet(`${text}B,25/04/2026\nC,04/25/2026`)).rejects.toMatchObject(refusal('INVALID', /has both/));
  expect((await sheet(`${text}B,25/04/2026`)).issues[0]?.dueAt).toMatch(/^2026-04-03/);
  expect((await read('tasks.csv', text, { dateOrder: 'mdy' })).issues[0]?.dueAt).toMatch(/^2026-03-04/);
});

test("Jira's repeated columns, numeric parents, categories and resolutions are understood", async () => {
  const backlog = await sheet(
    [
      'Summary,Issue key,Issue id,Issue Type,Status,Status Category,Resolution,Labels,Labels,Inward issue link (Blocks),Outward issue link (Blocks),Outward issue link (Relates),Parent,Comment',
      'A,SH-1,10001,Epic,Legal,In Progress,,x,y,,,,,"05/Mar/26 9:05 PM;u1;one; two"',
      'B,SH-2,10002,Task,Done,Done,Won\'t Do,,,,SH-3,SH-1,"10,001",',
      'C,SH-3,10003,Task,Done,Done,Done,,,SH-2,,,,',
    ].join('\n'),
  );
  expect(backlog.format).toBe('jira');
  expect(each(backlog, 'status')).toEqual(['todo', 'canceled', 'done']);
  expect(backlog.issues[0]).toMatchObject({
    work: false,
    labels: ['x', 'y'],
    comments: [{ author: 'u1', body: 'one; two', at: '2026-03-05T21:05:00.000Z' }],
  });
  expect(linksOf(backlog)).toEqual(['SH-2 parent SH-1', 'SH-3 blocked_by SH-2', 'SH-2 related SH-1']);
});

test('a Jira export in Spanish is understood', async () => {
  const { issues } = await sheet(
    'Clave de incidencia,Resumen,Estado,Creada\nSH-1,"\tGuía",Por hacer,09/ago/26 11:30 PM',
  );
  expect(issues).toMatchObject([{ id: 'SH-1', title: 'Guía', status: 'todo', createdAt: '2026-08-09T23:30:00.000Z' }]);
});

test("Linear's long dates, guarded cells and short rows are understood", async () => {
  const backlog = await sheet(
    "ID,Team,Title,Status,Priority,Created,Parent issue,Roadmaps\nEN-1,Eng,'-v flag,Triage,No priority,Mon Mar 02 2026 07:00:00 GMT+0700 (Indochina Time),",
  );
  expect(backlog.format).toBe('linear');
  expect(backlog.issues).toMatchObject([
    { title: '-v flag', status: 'blocked', priority: 'none', createdAt: '2026-03-02T00:00:00.000Z' },
  ]);
  expect(backlog.warnings).toEqual([
    expect.stringContaining('shorter than the header'),
    expect.stringContaining('"Team"'),
  ]);
});

test("the column repository counts only in Dibs's own export, in whatever order its columns are", async () => {
  const repositoryIn = async (columns) => {
    const row = columns.map((name) => ({ title: 'A', repository: 'api' })[name] ?? '');
    return (await sheet(`${columns}\n${row}`)).issues[0].repository;
  };
  expect(await repositoryIn([...exportedColumns, 'repository'].reverse())).toBe('api');
  expect(await repositoryIn(['title', 'repository'])).toBeUndefined();
});

test.each([
  [
    'French',
    'Résumé,Clé de ticket,État,Priorité,Création,Clé parent,Lien du ticket entrant (Blocks)',
    'À faire,Terminé(e),Élevée,05/août/26 2:47 PM',
  ],
  [
    'Spanish',
    'Resumen,Clave de incidencia,Estado,Prioridad,Creada,Clave principal,Enlace a la incidencia interna (Blocks)',
    'Tareas por hacer,Listo,Alta,05/ago/26 2:47 p. m.',
  ],
  [
    'German',
    'Zusammenfassung,Vorgangsschlüssel,Status,Priorität,Erstellt,Übergeordnet,Verknüpfung zu eingehendem Vorgang (Blocks)',
    'Zu erledigen,Fertig,Hoch,05/Aug./26 14:47',
  ],
  [
    'Portuguese',
    'Resumo,Chave da item,Status,Prioridade,Criado,Chave pai,Link de item de entrada (Blocks)',
    'Tarefas pendentes,Concluído,Alta,05/ago/26 2:47 PM',
  ],
  [
    'Italian',
    'Riepilogo,Chiave ticket,Stato,Priorità,Creati,Principale,Collegamento ticket in entrata (Blocks)',
    'Da completare,Completato,Alta,05/ago/26 2:47 PM',
  ],
  [
    'Russian',
    'Тема,Ключ проблемы,Статус,Приоритет,Создано,Родитель,Входящая связь задачи (Blocks)',
    'Сделать,Готово,Высокий,05/авг/26 14:47',
  ],
  [
    'Japanese',
    '要約,課題キー,ステータス,優先度,作成日,親,内向きの課題リンク (Blocks)',
    '進行中,完了,高,2026/08/05 午後 2:47',
  ],
  [
    'Chinese',
    '摘要,事务密钥,状态,优先级,已创建,父项关键字,内向事务链接（Blocks）',
    '待办,已完成,高,05/八月/26 2:47 下午',
  ],
])('Jira in %s gives its statuses, priorities, dates and links', async (_, header, words) => {
  const [todo, done, high, date] = words.split(',');
  const backlog = await sheet(
    `${header}\nA,SH-1,${done},,,,\nB,SH-2,${todo},,,,\nC,SH-3,${todo},${high},${date},SH-1,SH-2`,
  );
  expect(backlog).toMatchObject({ format: 'jira', warnings: [] });
  expect(each(backlog, 'status')).toEqual(['done', 'todo', 'todo']);
  expect(backlog.issues[2]).toMatchObject({ title: 'C', priority: 'high', createdAt: '2026-08-05T14:47:00.000Z' });
  expect(linksOf(backlog)).toEqual(['SH-3 parent SH-1', 'SH-3 blocked_by SH-2']);
});

test("columns with data that are not imported are named, and so are a team's own link types", async () => {
  const backlog = await sheet(
    'Summary,Issue key,Sprint,Votes,,Outward issue link (Tests),Lien de ticket sortant (Bloquer).1,Outward issue link (Dependency)\nA,SH-1,Spring,,x,SH-2,SH-2,SH-3\nB,SH-2,,,,,,\nC,SH-3,,,,,,',
  );
  expect(linksOf(backlog)).toEqual(['SH-1 blocked_by SH-3', 'SH-2 blocked_by SH-1', 'SH-1 related SH-2']);
  expect(backlog.warnings).toEqual([
    expect.stringContaining('not imported: "Sprint", "Column 5".'),
    expect.stringContaining('became related: "Outward issue link (Tests)".'),
  ]);
});

test.each([
  [
    'Jira',
    'Summary,Issue key,Status,Status Category,Resolution,Custom field (Flagged),Inward issue link (Blocks)',
    [
      'Legal,To Do,,,',
      'Waiting for legal,In Progress,,,',
      'Open,To Do,,Impediment,',
      "Open,To Do,Won't Do,,",
      'Open,To Do,,,OPS-9',
      ',,Done,,',
    ],
  ],
  [
    'Linear',
    'Title,ID,Team,Parent issue,Status,Archived,Snoozed until',
    ['Eng,,Todo,,2020-01-01', 'Eng,,Todo,2026-01-02T00:00:00Z,', 'Eng,,Todo,,2999-01-01'],
  ],
  [
    'a plain sheet',
    'Title,ID,Archived,On hold,Tags,Depends on',
    ['FALSE,no,,', 'TRUE,,,', ',until May,,', ',,someday,', ',,,Sign-off'],
  ],
])('what %s keeps back is not ready', async (_, header, rows) => {
  const backlog = await sheet([header, ...rows.map((row, at) => `Work,A-${at},${row}`)].join('\n'));
  expect([backlog.issues.length, offeredOf(backlog)]).toEqual([rows.length, ['A-0']]);
});

test('a cell that says no in words, or names a template, parks nothing', async () => {
  const backlog = await sheet(
    'ID,Title,Blocked,Depends on,Template\n1,A,Not blocked,No dependencies,invoice.html\n2,B,não,keine,\n3,C,,,yes',
  );
  expect([offeredOf(backlog), backlog.issues[0].body]).toEqual([['1', '2'], 'Template: invoice.html']);
});

test("a status that sounds open is done where Jira's category says so", async () => {
  const backlog = await sheet('Summary,Issue key,Status,Status Category\nA,SH-1,Ready,Done\nB,SH-2,Rejected,Done');
  expect(each(backlog, 'status')).toEqual(['done', 'canceled']);
});

test('blocking links in a language that is not known get a warning of their own', async () => {
  const backlog = await sheet(
    'Samenvatting,Sleutel,Inkomende koppeling (Blocks)\nA,SH-1,SH-2',
    'column:Samenvatting=title',
  );
  expect(backlog.warnings.at(-1)).toMatch(/will be ready.*"Inkomende koppeling \(Blocks\)".*=blocked-by/);
});
