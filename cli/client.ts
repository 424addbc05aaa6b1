import { openAsBlob } from "node:fs";
import { basename } from "node:path";
import type { DatasetOptions } from "../lib/formats/options.ts";
import { Problem, type ProblemData } from "../lib/problem.ts";
import type { DatasetResource } from "../lib/spec/dataset.ts";
import type { ExperimentResource } from "../lib/spec/experiment.ts";
import { isFinal, type Status } from "../lib/spec/resource.ts";
import type { Results } from "../lib/spec/results.ts";

interface Resource {
  id: string;
  status: Status;
  error?: ProblemData;
}

const PROGRESS_SECONDS = 0.25;

/** The HTTP API, as a caller uses it. Refusals and failed work are thrown as `Problem`s. */
export class Client {
  readonly #url: string;
  readonly #signal: AbortSignal | undefined;

  constructor(url: string, signal?: AbortSignal) {
    this.#url = url;
    this.#signal = signal;
  }

  async request(method: string, path: string, body?: object): Promise<Response> {
    const json = body && !(body instanceof FormData);
    const response = await fetch(this.#url + path, {
      method,
      signal: this.#signal,
      headers: json ? { "content-type": "application/json" } : {},
      body: json ? JSON.stringify(body) : (body as FormData | undefined),
    });
    if (!response.ok) throw Problem.from((await response.json()) as ProblemData);
    return response;
  }

  async get<T>(path: string): Promise<T> {
    return (await this.request("GET", path)).json() as Promise<T>;
  }

  /** Creates a resource and waits until it has succeeded. */
  async create<T extends Resource>(collection: string, body: object, onProgress?: (resource: T) => void): Promise<T> {
    let resource = (await (await this.request("POST", `/${collection}`, body)).json()) as T;
    while (!isFinal(resource.status)) {
      resource = await this.get(`/${collection}/${resource.id}?wait=${onProgress ? PROGRESS_SECONDS : 60}`);
      onProgress?.(resource);
    }
    if (resource.error) throw Problem.from(resource.error);
    return resource;
  }

  async upload(paths: { file: string; labels?: string }, options: DatasetOptions = {}): Promise<DatasetResource> {
    const form = new FormData();
    form.set("options", JSON.stringify(options));
    for (const [part, path] of Object.entries(paths)) if (path) form.set(part, await openAsBlob(path), basename(path));
    return this.create("datasets", form);
  }

  async runExperiment(request: object, onProgress?: (experiment: ExperimentResource) => void): Promise<Results> {
    const { id } = await this.create("experiments", request, onProgress);
    return this.get(`/experiments/${id}/results`);
  }
}
