export function highest(tides) {
  return tides.reduce((best, tide) => (tide.metres > best.metres ? tide : best));
}

export function format({ time, metres }) {
  return `${time}  ${metres.toFixed(1)} m`;
}
