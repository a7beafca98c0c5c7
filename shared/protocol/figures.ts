export function formatPercent(share: number): string {
  return `${Math.round(share * 100)}%`;
}

export function formatP(chance: number): string {
  return String(Number(chance.toPrecision(3)));
}

export function formatSeconds(seconds: number): string {
  if (seconds < 90) return `${Math.round(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}
