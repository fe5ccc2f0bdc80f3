const minute = 60;
const hour = 60 * minute;
const day = 24 * hour;

/** To within about 5%, which takes a second unit while the first is few. */
export function duration(ms: number): string {
  const exact = Math.max(0, ms) / 1000;
  const step = exact < 10 * minute ? 1 : exact < 10 * hour ? minute : exact < 10 * day ? hour : day;
  const seconds = Math.round(exact / step) * step;
  const days = seconds < 2 * day ? 0 : Math.floor(seconds / day);
  const parts = {
    days,
    h: Math.floor(seconds / hour) - 24 * days,
    min: Math.floor(seconds / minute) % 60,
    s: seconds % minute,
  };
  const told = Object.entries(parts).flatMap(([unit, count]) => (count > 0 ? `${count} ${unit}` : []));
  return told.join(' ') || '0 s';
}
