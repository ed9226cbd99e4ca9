export const changedAt = <T>(list: T[], index: number, changes: Partial<T>) =>
  list.map((item, i) => (i === index ? { ...item, ...changes } : item));
