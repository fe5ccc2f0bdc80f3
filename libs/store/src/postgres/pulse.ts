import { outageGapMs, type Pulse } from '../port.js';
import type { PostgresDatabase } from './database.js';
import { migrate } from './migrate.js';

const steps = [
  `CREATE TABLE dibs_pulse (pulsed_at bigint NOT NULL, resumed_at bigint NOT NULL);
   INSERT INTO dibs_pulse VALUES (0, 0);

   CREATE FUNCTION dibs_note_pulse(gap_ms integer, OUT now_ms bigint, OUT resumed_ms bigint) LANGUAGE plpgsql AS $$
   BEGIN
     PERFORM set_config('synchronous_commit', 'off', true);
     -- Read the clock only once the row is ours, so that pulses are noted in the order of their times.
     PERFORM FROM dibs_pulse FOR UPDATE;
     now_ms := floor(extract(epoch FROM clock_timestamp()) * 1000);
     UPDATE dibs_pulse
       SET pulsed_at = now_ms, resumed_at = CASE WHEN now_ms - pulsed_at > gap_ms THEN now_ms ELSE resumed_at END
       RETURNING resumed_at INTO STRICT resumed_ms;
   END $$`,
];

/** A published table without a key takes no update. A part of its own, so that an older Dibs still opens the rest. */
const identitySteps = ['ALTER TABLE dibs_pulse REPLICA IDENTITY FULL'];

export async function migratePulse(database: PostgresDatabase): Promise<void> {
  await migrate(database, 'pulse', steps);
  await migrate(database, 'pulse identity', identitySteps);
}

export async function notePulse(database: PostgresDatabase): Promise<Pulse> {
  // No parameters, so that this too is a single message.
  const [pulse] = await database.query<Pulse>(
    `SELECT now_ms::float8 AS now, resumed_ms::float8 AS "resumedAt" FROM dibs_note_pulse(${outageGapMs})`,
  );
  return pulse as Pulse;
}
