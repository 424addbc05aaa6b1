/** What an instance accepts. Each has an environment variable: `uploadBytes` is `BALLAST_MAX_UPLOAD_BYTES`. */
export const defaultLimits = {
  /** One uploaded file. */
  uploadBytes: 64 * 2 ** 30,
  /** What a compressed file or an archive unpacks to. */
  unpackedBytes: 256 * 2 ** 30,
  columns: 50_000,
  classes: 2000,
  /** Levels of JSON objects, and of archives inside archives. */
  nesting: 16,
  /** Trials in one experiment. */
  trials: 100_000,
  /** Parameter combinations in one arm's search. */
  candidates: 256,
};

export type Limits = typeof defaultLimits;

export function limitVariable(limit: keyof Limits): string {
  return `BALLAST_MAX_${limit.replace(/[A-Z]/g, "_$&").toUpperCase()}`;
}
