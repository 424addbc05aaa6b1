import { type Metadata, ServerError, Status } from "nice-grpc";
import { Problem, type ProblemData, reasons } from "../../problem.ts";

/** The trailer that holds a problem as JSON. */
const PROBLEM_TRAILER = "ballast-problem-bin";
/** Clients drop a response whose trailers pass 8 KiB. */
const MAX_TEXT = 600;

const codeOfHttpStatus = {
  400: Status.INVALID_ARGUMENT,
  403: Status.PERMISSION_DENIED,
  404: Status.NOT_FOUND,
  409: Status.FAILED_PRECONDITION,
  413: Status.RESOURCE_EXHAUSTED,
  415: Status.INVALID_ARGUMENT,
  422: Status.INVALID_ARGUMENT,
  500: Status.INTERNAL,
  503: Status.UNAVAILABLE,
} satisfies Record<(typeof reasons)[keyof typeof reasons], Status>;

export function toServerError({ data }: Problem, trailer: Metadata): ServerError {
  const detail = data.detail.slice(0, MAX_TEXT);
  const errors = data.errors.slice(0, 3).map(({ path, message }) => ({ path, message: message.slice(0, MAX_TEXT) }));
  trailer.set(PROBLEM_TRAILER, Buffer.from(JSON.stringify({ reason: data.reason, detail, errors })));
  return new ServerError(codeOfHttpStatus[reasons[data.reason]], `${data.reason}: ${detail.toWellFormed()}`);
}

export function problemIn(trailer: Metadata | undefined): Problem | undefined {
  const bytes = trailer?.get(PROBLEM_TRAILER);
  return bytes && Problem.from(JSON.parse(Buffer.from(bytes).toString()) as ProblemData);
}
