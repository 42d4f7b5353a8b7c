export function watchSuspects(wall) {}
