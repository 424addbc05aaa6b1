import { create, fromBinary, fromJson, toBinary, toJson } from "@bufbuild/protobuf";
import { Client, credentials, status } from "@grpc/grpc-js";
import { expect, onTestFinished, test } from "vitest";
import { experimentsContract } from "#lib/contracts/experiments";
import { connectRpc } from "#lib/platform/rpc/client";
import { describedMethods } from "#lib/platform/rpc/contract";
import { blobsCsv, quick, useServer } from "../support/server.ts";

const server = useServer();

/** Calls as a client generated from the protos would, in protobuf's own JSON form. */
function call(method: string, request = {}) {
  const { name, input, output } = describedMethods(experimentsContract)[method];
  const client = new Client(server.grpc, credentials.createInsecure(), { "grpc.enable_http_proxy": 0 });
  onTestFinished(() => client.close());
  return new Promise<any>((resolve, reject) =>
    client.makeUnaryRequest(
      `/ballast.v1.ExperimentService/${name}`,
      (value) => Buffer.from(toBinary(input, create(input, fromJson(input, value)))),
      (bytes) => toJson(output, fromBinary(output, bytes)),
      request,
      (error, response) => (error ? reject(error) : resolve(response)),
    ),
  );
}

test("an experiment over gRPC gives the results that it gives over HTTP", async () => {
  const datasets = [
    { id: (await server.upload(blobsCsv([200, 30]))).id },
    { id: (await server.upload(blobsCsv([90, 40, 20]))).id },
  ];
  const request = { ...quick, datasets, seed: 0 };
  const overHttp = await server.run({
    ...request,
    treatments: [{ steps: [{ kind: "smote", k: { search: [1, 3] } }] }],
  });

  const treatments = [{ steps: [{ kind: "smote", search: [{ path: ["k"], values: [1, 3] }] }] }];
  const { id } = await call("createExperiment", { spec: { ...request, treatments } });
  expect(await call("getExperiment", { id, wait: 50 })).toMatchObject({
    status: "succeeded",
    progress: { done: 4, failed: 0 },
    spec: { seed: 0 },
  });
  expect((await server.get(`/experiments/${id}`)).spec).toEqual(overHttp.experiment.spec);

  const client = connectRpc(experimentsContract, server.grpc, { add: (close) => onTestFinished(() => void close()) });
  expect(await client.getResults({ id }, AbortSignal.timeout(10_000))).toEqual(overHttp.results);
});

test("a refusal has a fitting code, the reason and the field", async () => {
  await expect(call("getExperiment", { id: "nope" })).rejects.toMatchObject({
    code: status.NOT_FOUND,
    details: expect.stringMatching(/^NOT_FOUND/),
  });
  const searching = (...path: string[]) =>
    call("createExperiment", {
      spec: { datasets: [{ id: "x" }], learners: [{ kind: "mlp", search: [{ path, values: [4, 8] }] }] },
    });
  await expect(searching("hidden", "0")).rejects.toMatchObject({ code: status.NOT_FOUND });
  for (const place of ["x", "7", "-5"])
    await expect(searching("hidden", place)).rejects.toMatchObject({ code: status.INVALID_ARGUMENT });
  const spec = { datasets: [{ id: "x" }], treatments: [{ steps: [{ kind: "rus", k: 3 }] }] };
  await expect(call("createExperiment", { spec })).rejects.toMatchObject({
    code: status.INVALID_ARGUMENT,
    details: "INVALID_REQUEST: spec.treatments[0].steps[0].k: Unknown field",
  });
});
