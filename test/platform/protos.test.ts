import { type DescMessage, ScalarType } from "@bufbuild/protobuf";
import { expect, test } from "vitest";
import { z } from "zod";
import { evaluationContract } from "#lib/contracts/evaluation";
import { experimentsContract } from "#lib/contracts/experiments";
import { samplingContract } from "#lib/contracts/sampling";
import { decode, elementOf, encode, isList, unwrap } from "#lib/platform/rpc/codec";
import { describedMethods } from "#lib/platform/rpc/contract";
import { parseRequest } from "#lib/spec/parse";

/** Each scalar that a schema can hold, as "path: type". A union holds those of all its members. */
function schemaLeaves(wrapped, path = ""): string[] {
  const schema: any = unwrap(wrapped);
  if (schema instanceof z.ZodDiscriminatedUnion) return schema.options.flatMap((option) => schemaLeaves(option, path));
  // The other member of a plain union is a search.
  if (schema instanceof z.ZodUnion) return schemaLeaves(schema.options[0], path);
  if (schema instanceof z.ZodObject)
    return Object.entries(schema.shape).flatMap(([name, field]) => schemaLeaves(field, `${path}.${name}`));
  if (elementOf(schema)) return schemaLeaves(elementOf(schema), path + (schema instanceof z.ZodArray ? "[]" : "{}"));
  if (schema instanceof z.ZodNumber) return [`${path}: ${schema.format === "safeint" ? "integer" : "double"}`];
  const isBoolean =
    schema instanceof z.ZodBoolean || (schema instanceof z.ZodLiteral && typeof schema.value === "boolean");
  return [`${path}: ${isBoolean ? "boolean" : "string"}`];
}

const scalarNames = {
  [ScalarType.DOUBLE]: "double",
  [ScalarType.INT32]: "integer",
  [ScalarType.UINT32]: "integer",
  [ScalarType.BOOL]: "boolean",
  [ScalarType.STRING]: "string",
};

function messageLeaves(type: DescMessage, path = ""): string[] {
  return type.fields.flatMap((field) => {
    if (field.localName === "search") return [];
    const own = path + (isList(type) ? "" : `.${field.localName}`) + ({ list: "[]", map: "{}" }[field.fieldKind] ?? "");
    return field.message ? messageLeaves(field.message, own) : [`${own}: ${scalarNames[field.scalar!]}`];
  });
}

const methods = [experimentsContract, samplingContract, evaluationContract].flatMap((contract) =>
  Object.entries(describedMethods(contract)).map(([name, described]) => ({
    name,
    described,
    schemas: contract.methods[name],
  })),
);

test.each(methods)("the messages of $name have the fields and types of its schemas", ({ name, described, schemas }) => {
  expect(new Set(messageLeaves(described.input))).toEqual(new Set(schemaLeaves(schemas.request)));
  // Only an experiment's rank tests can have a reason for being absent.
  const unused = name === "compare" ? [".reason: string"] : [];
  expect(new Set(messageLeaves(described.output))).toEqual(new Set([...schemaLeaves(schemas.response), ...unused]));
});

test("zeros, empty lists and nested searches survive the wire", () => {
  const schema = experimentsContract.methods.createExperiment.request;
  const { input } = describedMethods(experimentsContract).createExperiment;
  const request = parseRequest(schema, {
    spec: {
      datasets: [{ id: "a" }],
      seed: 0,
      baseline: false,
      treatments: [
        { steps: [] },
        { steps: [{ kind: "ros", target: { kind: "counts", counts: { "a.b": { search: [5, 9] }, search: 7 } } }] },
      ],
      learners: [{ kind: "mlp", hidden: [4, { search: [8, 16] }], learningRate: { search: [0.1] } }],
    },
  });
  expect(decode(input, schema, encode(input, request))).toEqual(request);
});
