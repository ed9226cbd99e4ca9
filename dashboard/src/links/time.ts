/** The value of a datetime-local input, which is in the viewer's zone. */
export function toLocal(at: string | null | undefined): string {
  if (!at) return "";
  const moment = new Date(at);
  // A later time would make the input invalid, and so block every other edit.
  const local = Math.min(moment.getTime() - moment.getTimezoneOffset() * 60_000, Date.parse(`${latestLocal}Z`));
  return new Date(local).toISOString().slice(0, 16);
}

export const fromLocal = (local: string) => (local ? new Date(local).toISOString() : null);

/** Keeps a year from having the six digits that the input would take. */
export const latestLocal = "9999-12-30T00:00";
