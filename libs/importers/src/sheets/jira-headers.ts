/**
 * The headers of Jira's exports, the best first. Jira writes them in the language of whoever exports: here English,
 * French, Spanish, German, Portuguese, Italian, Russian, Japanese and Chinese. Those that any sheet may have are in
 * `columns.ts`.
 */
export const jiraHeadersOf = {
  id: `issue key, work item key, clé de ticket, clé du ticket, clave de incidencia, clave de actividad,
    vorgangsschlüssel, chave da item, chave do item, chiave ticket, chiave del ticket, ключ проблемы, ключ задачи,
    ключ запроса, 課題キー, 事务密钥, 问题关键字`,
  'jira-id': `issue id, work item id, id de ticket, id du ticket, id de la incidencia, vorgangs-id, id da item,
    id do item, id ticket, id del ticket, идентификатор проблемы, идентификатор задачи, 課題 id, 事务 id, 问题 id`,
  title: 'résumé, riepilogo, тема, резюме, 要約, 摘要, 概要',
  description: 'descrizione, описание, 説明, 描述',
  type: `issue type, work type, type de ticket, tipo de incidencia, vorgangstyp, tipo de item, tipo ticket,
    tipo di ticket, тип задачи, тип запроса, 課題タイプ, 事务类型, 问题类型`,
  status: 'stato, статус, ステータス, 状态',
  category: `status category, catégorie d'état, categoría de estado, statuskategorie, categoria do status,
    categoria stato, categoria di stato, категория статуса, ステータス カテゴリ, ステータス カテゴリー, 状态类别`,
  resolution: 'resolution, resolución, lösung, resolução, risoluzione, решение, 解決状況, 解决结果',
  priority: 'priorità, приоритет, 優先度, 优先级',
  labels: 'categorias, rótulos, etichette, метки, ラベル, 标签',
  parent: `clé parent, clave principal, übergeordneter schlüssel, chave pai, chiave principale, 親キー, 父项关键字,
    principal, übergeordnet, übergeordnete id, pai, principale, родитель, 親, 父项, 父级 id,
    epic link, lien d'épopée, enlace de épica, epic-verknüpfung, link do épico, ссылка на эпик, エピック リンク, 史诗链接`,
  due: "date d'échéance, data limite, data de entrega, data di scadenza, срок исполнения, 期限, 截止日期, 到期日",
  created: 'criado, creato, creati, создано, 作成日, 已创建, 创建日期',
  assignee: `personne assignée, zugewiesene person, responsável, assegnatario, исполнитель, 担当者, 经办人`,
  comment: 'commentaire, comentario, kommentar, comentar, commento, комментарий, コメント, 评论',
  withheld: 'flagged',
} as const;

const link = /link|lien|enlace|v[ií]nculo|verknüpfung|collegamento|связь|リンク|链接/iu;
const inward = /inward|entrant|interna|entrada|eingehend|ingresso|entrata|входящ|内/iu;
const outward = /outward|sortant|saliente|externa|sa[ií]da|ausgehend|uscita|исходящ|外/iu;

/** Link types whose outward end must finish first, and those whose outward end waits. */
const blocksType = /^(bloc?k|bloq|blocc|блок|ブロック|阻)|(end|finish)\W*(to)?\W*start|predecessor/iu;
const dependsType = /^(d[eé]pend|dipend|abhängig|завис|依存|依赖)/iu;

/** What a column such as "Inward issue link (Blocks)" holds, in any of those languages. */
export function jiraLinkField(header: string): 'blocked-by' | 'blocks' | 'related' | undefined {
  const [, words = '', type = ''] = /^([^(]*)\((.*)\)/.exec(header.slice(0, 200).normalize('NFKC')) ?? [];
  const isInward = inward.test(words);
  if (!link.test(words) || isInward === outward.test(words)) return undefined;
  if (blocksType.test(type.trim())) return isInward ? 'blocked-by' : 'blocks';
  if (dependsType.test(type.trim())) return isInward ? 'blocks' : 'blocked-by';
  return 'related';
}

/** Jira leaves the name of this link type in English, so it shows in languages that are not known here. */
export function namesBlocksType(header: string): boolean {
  return /\S\s?\(blocks\)/i.test(header.slice(0, 200).normalize('NFKC'));
}

/** The name in "Custom field (Flagged)", whose first words are translated. */
export function customFieldName(header: string): string | undefined {
  return /^[^(]*(?:custom|personnalis|personaliz|benutzerdef|пользовател|カスタム|自定义)[^(]*\((.*)\)$/iu.exec(
    header.slice(0, 200).normalize('NFKC'),
  )?.[1];
}
