/** The stable reasons that callers can branch on, with the HTTP status of each. */
export const reasons = {
  INVALID_REQUEST: 400,
  FOREIGN_ORIGIN: 403,
  NOT_FOUND: 404,
  IN_USE: 409,
  NOT_READY: 409,
  LIMIT_EXCEEDED: 413,
  UNSUPPORTED_FORMAT: 415,
  UNREADABLE_FILE: 422,
  AMBIGUOUS_FILE: 422,
  UNKNOWN_COLUMN: 422,
  UNKNOWN_LABEL: 422,
  UNUSABLE_DATA: 422,
  CLASS_TOO_SMALL: 422,
  NOT_APPLICABLE: 422,
  DIVERGED: 422,
  CRASHED: 500,
  INTERNAL: 500,
  UNAVAILABLE: 503,
} as const;

export type Reason = keyof typeof reasons;

export interface FieldError {
  /** Where in the request the cause lies, such as `treatments[1].steps[0].k`. */
  path: string;
  message: string;
}

/** A problem as it crosses a process boundary or rests in the database. */
export interface ProblemData {
  reason: Reason;
  detail: string;
  errors: FieldError[];
}

/** An expected failure, whose message is written for the caller. Any other error is a fault or an outage. */
export class Problem extends Error {
  readonly reason: Reason;
  readonly errors: FieldError[];

  /** `at` is the request field at fault, or one error for each of several fields. */
  constructor(reason: Reason, detail: string, at: string | FieldError[] = []) {
    super(detail);
    this.reason = reason;
    this.errors = typeof at === "string" ? [{ path: at, message: detail }] : at;
  }

  static from({ reason, detail, errors }: ProblemData): Problem {
    return new Problem(reason, detail, errors);
  }

  get data(): ProblemData {
    return { reason: this.reason, detail: this.message, errors: this.errors };
  }
}

/** Labels or names as a message lists them. */
export function quoteLabels(labels: string[]): string {
  const shown = labels.slice(0, 10).map((label) => JSON.stringify(label));
  return shown.join(", ") + (labels.length > shown.length ? ` and ${labels.length - shown.length} more` : "");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** An error as plain data, to be thrown again in another thread or process. */
export type SentError = { problem: ProblemData } | { message: string; stack?: string };

export function sendError(error: unknown): SentError {
  if (error instanceof Problem) return { problem: error.data };
  return { message: messageOf(error), stack: error instanceof Error ? error.stack : undefined };
}

export function receiveError(sent: SentError): Error {
  return "problem" in sent ? Problem.from(sent.problem) : Object.assign(new Error(sent.message), sent);
}
