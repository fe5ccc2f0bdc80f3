import { Injectable } from '@nestjs/common';
import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { BaseCounts } from '#domain/indexes/standing-counts';
import { Engine } from '#engine/engine';
import type { Head } from '#store/port';
import { SqlViews } from '#views/sql-views';

const commitSeconds = [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5];

/** What this gateway tells Prometheus. Gauges are read at each scrape, and cost nothing in between. */
@Injectable()
export class Metrics {
  readonly registry = new Registry();

  constructor(
    private readonly engine: Engine,
    views: SqlViews,
  ) {
    this.gauge(
      'dibs_open_issues',
      'Open issues, by where they stand. Ready is counted before lanes, reservations and overlap',
      ['standing'],
      (set, project) => {
        for (const [standing, count] of Object.entries(this.countsOf(project) ?? {})) set(count, { standing });
      },
    );
    this.gauge('dibs_waiting_pulls', 'Pulls that wait for work at this gateway', [], (set, project) =>
      set(engine.queues.get(project)?.waitingPulls.size ?? 0),
    );
    this.gauge('dibs_log_position', 'The last event that this gateway has folded', [], (set, _project, head) =>
      set(head.position),
    );
    this.gauge(
      'dibs_view_lag_events',
      'Events that are not yet known to be in the SQL views',
      [],
      (set, project, head) => set(Math.max(0, head.position - views.follower(project).position)),
    );
    const loaded: Gauge = new Gauge({
      name: 'dibs_loaded_projects',
      help: 'Projects that this gateway has in memory',
      registers: [this.registry],
      collect: () => loaded.set(engine.queues.size),
    });
    this.countEngineEvents();
    this.watchClock();
    collectDefaultMetrics({ register: this.registry, eventLoopMonitoringPrecision: 100 });
  }

  private countsOf(project: string): BaseCounts | undefined {
    const loop = this.engine.queues.get(project)?.loop;
    if (!loop) return this.engine.projects.dormant.get(project)?.outline?.counts;
    // The counts of the last scrape stay, since a plan's are only supposed.
    return loop.isDeciding ? undefined : loop.state.indexes.counts;
  }

  private countEngineEvents(): void {
    const registers = [this.registry];
    const counter = (name: string, help: string, labelNames: string[] = []): Counter =>
      new Counter({ name, help, labelNames, registers });
    const lapses = counter('dibs_lapses_total', 'Lapsed leases that this gateway recorded', ['project']);
    const events = counter('dibs_events_appended_total', "Events that this gateway added to projects' logs");
    const conflicts = counter(
      'dibs_commit_conflicts_total',
      'Batches decided again because another gateway wrote first',
    );
    const troubles = counter('dibs_background_failures_total', 'Failures of pulses, polls, timers and snapshots');
    const commits = new Histogram({
      name: 'dibs_commit_duration_seconds',
      help: 'How long the store took to make a batch durable',
      buckets: commitSeconds,
      registers,
    });
    // A series that first appears at 1 hides that first lapse from rate().
    for (const project of this.engine.projects.heads().keys()) lapses.inc({ project }, 0);
    this.engine
      .on('loaded', (project) => lapses.inc({ project }, 0))
      .on('conflict', () => conflicts.inc())
      .on('trouble', () => troubles.inc())
      .on('appended', (project, durationMs, appended) => {
        commits.observe(durationMs / 1000);
        events.inc(appended.length);
        const lapsed = appended.filter(({ type }) => type === 'LeaseExpired').length;
        if (lapsed > 0) lapses.inc({ project }, lapsed);
      });
  }

  private watchClock(): void {
    const { engine } = this;
    const registers = [this.registry];
    const jumps = new Counter({
      name: 'dibs_clock_jumps_total',
      help: "Jumps of the store's clock, or of this gateway's own, that it has seen",
      labelNames: ['clock'],
      registers,
    });
    const corrections = new Counter({
      name: 'dibs_clock_corrections_total',
      help: 'Corrections for a jump that this gateway recorded, one in each log',
      registers,
    });
    const offset: Gauge = new Gauge({
      name: 'dibs_clock_offset_seconds',
      help: "By how much the store's clock is ahead of this gateway's",
      registers,
      collect: () => offset.set(engine.clock.offsetMs / 1000),
    });
    for (const clock of ['store', 'gateway']) jumps.inc({ clock }, 0);
    engine.clock.on('jumped', (clock) => jumps.inc({ clock }));
    engine.on('corrected', () => corrections.inc());
  }

  private gauge(
    name: string,
    help: string,
    labelNames: string[],
    read: (set: (value: number, labels?: object) => void, project: string, head: Head) => void,
  ): void {
    const gauge: Gauge = new Gauge({
      name,
      help,
      labelNames: ['project', ...labelNames],
      registers: [this.registry],
      collect: () => {
        for (const [project, head] of this.engine.projects.heads())
          read((value, labels) => gauge.set({ project, ...labels }, value), project, head);
      },
    });
  }
}
