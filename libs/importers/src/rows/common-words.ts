import type { Priority } from '#contract/vocabulary';
import { folded } from '../input/loose-values.js';
import type { ImportedStatus } from './user-map.js';

/** Builds a look-up from each meaning's spellings, which are separated by commas. */
export function vocabulary<T extends string>(spellings: Partial<Record<T, string>>): (word: string) => T | undefined {
  const key = (word: string): string => folded(word) || word.replaceAll('\uFE0F', '').trim();
  const meanings = new Map<string, T>();
  for (const [meaning, words] of Object.entries(spellings) as [T, string][]) {
    for (const word of words.split(',')) meanings.set(key(word), meaning);
  }
  return (word) => meanings.get(key(word));
}

/** After the English words come Jira's own in the languages of `jira-headers.ts`, and those that teams add. */
export const commonStatus = vocabulary<ImportedStatus>({
  todo: `todo, open, opened, new, created, pending, backlog, ready, next, planned, not started, unstarted, reopened, incomplete,
    selected for development, in progress, doing, started, active, wip, in development, review, in review,
    code review, needs review, testing, in testing, qa, in qa, ☐,
    à faire, en cours, ouvert, ouverte, rouvert, nouveau, en revue, en cours de revue, revue en cours,
    sélectionné pour le développement,
    por hacer, tareas por hacer, pendiente, en curso, en progreso, abierta, abierto, reabierta, en revisión,
    seleccionado para desarrollo,
    offen, zu erledigen, aufgaben, in Arbeit, wird ausgeführt, in Bearbeitung, neu, erneut geöffnet, wird überprüft,
    zur Entwicklung ausgewählt,
    a fazer, tarefas pendentes, itens pendentes, pendente, em andamento, em progresso, aberto, aberta, reaberto,
    em análise, em revisão,
    da completare, da fare, in corso, aperto, aperta, riaperto, in revisione,
    к выполнению, сделать, в работе, открыт, открыта, открыто, переоткрыт, новый, бэклог, на проверке,
    未着手, 作業前, 進行中, オープン, 再オープン, レビュー中, バックログ,
    待办, 待处理, 正在进行, 进行中, 处理中, 开放, 打开, 重新打开, 新建`,
  blocked: `blocked, parked, deferred, on hold, hold, paused, waiting, postponed, icebox, someday, someday/maybe, triage,
    draft, drafts, archive, archived, shelved, suspended, snoozed, skipped, later, ideas, parking lot, out of scope,
    bloqué, bloquée, en attente, en pause, brouillon, bloqueado, bloqueada, en espera, en pausa, borrador,
    blockiert, wartend, zurückgestellt, pausiert, entwurf, em espera, impedido, pausado, rascunho,
    bloccato, in attesa, sospeso, bozza, заблокировано, отложено, приостановлено, черновик,
    保留, 保留中, ブロック, 阻塞, 已阻塞, 挂起, 暂停, 搁置`,
  done: `done, closed, complete, completed, resolved, fixed, finished, shipped, released, merged, ✓, ✔, ✅, ☑,
    terminé, terminé(e), fermé, fermée, résolu, résolue, fini,
    hecho, listo, finalizada, finalizado, cerrada, cerrado, resuelta, resuelto, terminado,
    erledigt, fertig, geschlossen, gelöst, behoben,
    concluído, concluída, itens concluídos, feito, fechado, fechada, resolvido,
    completato, completata, fatto, chiuso, chiusa, risolto, risolta,
    готово, выполнено, закрыт, закрыта, закрыто, решено, решен,
    完了, クローズ, 解決済み, 完成, 已完成, 已关闭, 已解决`,
  canceled: `canceled, cancelled, won't do, won't fix, will not do, will not fix, not planned, duplicate, rejected,
    declined, invalid, obsolete, abandoned, dropped, cannot reproduce, not a bug, not a problem, superseded,
    annulé, annulée, ne sera pas fait, ne sera pas corrigé, doublon, rejeté, refusé, impossible à reproduire,
    cancelado, cancelada, no se hará, no se arreglará, duplicado, duplicada, rechazado, rechazada, no se puede reproducir,
    abgebrochen, storniert, wird nicht gemacht, wird nicht erledigt, wird nicht behoben, duplikat, abgelehnt,
    nicht reproduzierbar, não será feito, não vai ser feito, rejeitado, não é possível reproduzir,
    annullato, annullata, duplicato, rifiutato, отменено, отменен, отклонено, дубликат, не будет выполнено,
    キャンセル, 対応しない, 重複, 却下, 已取消, 取消, 不处理, 不做了, 重复`,
});

/** Bare numbers are left out: trackers disagree on whether 0 is the top or no priority at all. */
export const commonPriority = vocabulary<Priority>({
  urgent: `urgent, critical, highest, blocker, p0, la plus haute, la plus élevée, bloquant, critique, urgente, muy alta,
    más alta, crítica, bloqueante, höchste, kritisch, mais alta, altíssima, massima, наивысший, критический,
    блокирующий, 最高, 紧急`,
  high: 'high, major, important, p1, haute, élevée, majeur, majeure, alta, hoch, высокий, 高',
  medium: 'medium, med, normal, moderate, p2, moyenne, moyen, media, mittel, средний, 中, 中等',
  low: `low, minor, lowest, trivial, p3, basse, faible, la plus basse, mineur, mineure, baja, muy baja, más baja, niedrig,
    niedrigste, baixa, mais baixa, bassa, minima, низкий, самый низкий, 低, 最低`,
  none: 'none, no priority, p4',
});
