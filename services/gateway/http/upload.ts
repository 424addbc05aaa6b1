import { createHash } from "node:crypto";
import { createWriteStream } from "node:fs";
import { finished, type Readable, Transform } from "node:stream";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import type { Multipart, MultipartFile } from "@fastify/multipart";
import type { FastifyRequest } from "fastify";
import { whileFlushing } from "../../../lib/formats/flush.ts";
import { type DatasetOptions, datasetOptionsSchema } from "../../../lib/formats/options.ts";
import { type Limits, limitVariable } from "../../../lib/limits.ts";
import type { ScratchFolder } from "../../../lib/platform/scratch.ts";
import { messageOf, Problem } from "../../../lib/problem.ts";
import { parseRequest } from "../../../lib/spec/parse.ts";
import type { ReceivedFile } from "../use-cases/datasets.ts";

const OPTIONS_BYTES = 4 * 2 ** 20;
const BUFFER_BYTES = 4 * 2 ** 20;

/** Streams the parts of `POST /datasets`, which may come in any order, to a scratch folder. */
export async function receiveUpload(
  request: FastifyRequest,
  folder: ScratchFolder,
  limits: Limits,
): Promise<{ options: DatasetOptions; files: ReceivedFile[] }> {
  if (Number(request.headers["content-length"]) > 2 * limits.uploadBytes + 2 * OPTIONS_BYTES)
    throw tooLarge("file", limits);
  let options: DatasetOptions = {};
  const files: ReceivedFile[] = [];
  const seen = new Set<string>();
  // The limits are kept here, because the parser's own cut a part short and carry on. So every part is a stream.
  const parts = request.parts({ limits: { fileSize: Infinity }, isPartAFile: () => true, fileHwm: BUFFER_BYTES });
  try {
    for await (const part of parts as AsyncIterable<Multipart & MultipartFile>) {
      const { fieldname } = part;
      if (seen.has(fieldname))
        throw new Problem("INVALID_REQUEST", `The part "${fieldname}" is given twice.`, fieldname);
      seen.add(fieldname);
      if (fieldname === "options") options = await readOptions(part);
      else if (fieldname === "file" || fieldname === "labels")
        files.push(await save(part, fieldname, folder.newFile(), limits));
      else
        throw new Problem(
          "INVALID_REQUEST",
          `Unknown part "${fieldname}". The parts are file, labels and options, which is JSON.`,
          fieldname,
        );
    }
  } catch (error) {
    if (error instanceof Problem || (error as NodeJS.ErrnoException).syscall) throw error;
    throw new Problem(
      "INVALID_REQUEST",
      `The upload broke off, or is not valid multipart/form-data: ${messageOf(error)}`,
    );
  }
  if (!seen.has("file")) throw new Problem("INVALID_REQUEST", 'The upload has no part "file".', "file");
  return { options, files };
}

function tooLarge(part: string, { uploadBytes }: Limits): Problem {
  return new Problem(
    "LIMIT_EXCEEDED",
    `The file is larger than the ${uploadBytes} bytes that ${limitVariable("uploadBytes")} allows.`,
    part,
  );
}

/** Pipes the part, since iterating over it would copy its chunks into longer ones. */
function upTo(maxBytes: number, part: MultipartFile, refusal: () => Problem): Readable {
  let sizeBytes = 0;
  const counted = new Transform({
    transform: (chunk: Buffer, _, done) => done((sizeBytes += chunk.length) > maxBytes ? refusal() : null, chunk),
  });
  // `pipeline` would destroy the part, and so tear the connection down before the refusal is sent.
  finished(part.file, (error) => error && counted.destroy(error));
  return part.file.pipe(counted);
}

async function readOptions(part: MultipartFile): Promise<DatasetOptions> {
  const refusal = (): Problem =>
    new Problem("LIMIT_EXCEEDED", `The options are larger than ${OPTIONS_BYTES} bytes.`, "options");
  const json = await text(upTo(OPTIONS_BYTES, part, refusal));
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch (error) {
    throw new Problem("INVALID_REQUEST", `The options are not valid JSON: ${messageOf(error)}`, "options");
  }
  return parseRequest(datasetOptionsSchema, value, ["options"]);
}

async function save(
  upload: MultipartFile,
  part: ReceivedFile["part"],
  path: string,
  limits: Limits,
): Promise<ReceivedFile> {
  const hash = createHash("sha256");
  const file = createWriteStream(path, { highWaterMark: BUFFER_BYTES });
  await whileFlushing(path, () => {
    const bytes = upTo(limits.uploadBytes, upload, () => tooLarge(part, limits));
    const saving = pipeline(bytes, file);
    bytes.on("data", (chunk: Buffer) => hash.update(chunk));
    return saving;
  });
  return { part, name: upload.filename || part, sizeBytes: file.bytesWritten, sha256: hash.digest("hex"), path };
}
