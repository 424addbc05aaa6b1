// Messages mirror the HTTP API's JSON field for field. Where protobuf cannot, these rules stand in:
// - a null number in a list or a map is NaN, and any other null is an unset field;
// - a list inside a list is a message whose one field is `values`;
// - a message with a `search` field lists there the numbers that are searches, each by its path.
import {
  create,
  type DescField,
  type DescMessage,
  fromBinary,
  isFieldSet,
  type Message,
  toBinary,
} from "@bufbuild/protobuf";
import { z } from "zod";
import { findSearches, type Search, withPart } from "../../spec/search.ts";

type Fields = Record<string, unknown>;

export function encode(type: DescMessage, value: unknown): Uint8Array {
  return toBinary(type, create(type, toMessage(type, value)));
}

/** Gives what the same request or response would be in JSON. It is not validated. */
export function decode(type: DescMessage, schema: z.ZodType, bytes: Uint8Array): unknown {
  return fromMessage(type, schema, fromBinary(type, bytes));
}

export const isList = (type: DescMessage): boolean => type.fields.length === 1 && "values" in type.field;

function toMessage(type: DescMessage, value: unknown): Fields {
  let fields = (isList(type) ? { values: value } : value) as Fields;
  if ("search" in type.field) {
    const searches = findSearches(fields);
    for (const { path, values } of searches) fields = withPart(fields, path, values[0]);
    fields = { ...fields, search: searches.map(({ path, values }) => ({ path: path.map(String), values })) };
  }
  const message: Fields = {};
  for (const field of type.fields) {
    const part = fields[field.localName];
    if (part === undefined || part === null) continue;
    message[field.localName] = mapElements(field, part, (element) =>
      field.message ? toMessage(field.message, element) : (element ?? Number.NaN),
    );
  }
  return message;
}

function fromMessage(type: DescMessage, schema: z.ZodType | undefined, message: Message & Fields): unknown {
  const shape = isList(type) ? { values: schema } : shapeOf(schema, message.kind);
  const fields: Fields = {};
  for (const field of type.fields) {
    const name = field.localName;
    const isSingular = field.fieldKind !== "list" && field.fieldKind !== "map";
    // Protobuf cannot tell an empty list from none, so the schema says which is meant.
    if (isFieldSet(message, field) || (!isSingular && shape[name] && !shape[name].safeParse(undefined).success)) {
      fields[name] = mapElements(field, message[name], (element) => {
        if (field.message)
          return fromMessage(field.message, isSingular ? shape[name] : elementOf(shape[name]), element as never);
        return !isSingular && Number.isNaN(element) ? null : element;
      });
    } else if (shape[name] instanceof z.ZodNullable) fields[name] = null;
  }
  if (isList(type)) return fields.values;
  const { search = [], ...plain } = fields as Fields & { search?: Partial<Search>[] };
  for (const { path: [name] = [] } of search) if (type.field[name]?.fieldKind === "list") plain[name] ??= [];
  return search.reduce((whole, { path = [], values = [] }) => withPart(whole, path, { search: values }), plain);
}

function mapElements(field: DescField, value: unknown, convert: (element: unknown) => unknown): unknown {
  if (field.fieldKind === "list") return (value as unknown[]).map(convert);
  if (field.fieldKind !== "map") return convert(value);
  return Object.fromEntries(Object.entries(value as Fields).map(([key, element]) => [key, convert(element)]));
}

export function unwrap(schema: z.ZodType | undefined): z.ZodType | undefined {
  return schema && "innerType" in schema.def ? unwrap(schema.def.innerType as z.ZodType) : schema;
}

export function elementOf(wrapped: z.ZodType | undefined): z.ZodType | undefined {
  const schema = unwrap(wrapped);
  if (schema instanceof z.ZodArray) return schema.element as z.ZodType;
  return schema instanceof z.ZodRecord ? (schema.valueType as z.ZodType) : undefined;
}

/** The fields of an object schema, or of the member of a tagged union that has the given kind. */
function shapeOf(wrapped: z.ZodType | undefined, kind: unknown): Record<string, z.ZodType | undefined> {
  const schema = unwrap(wrapped);
  if (schema instanceof z.ZodObject) return schema.shape;
  const members = schema instanceof z.ZodDiscriminatedUnion ? (schema.options as z.ZodObject[]) : [];
  return members.find(({ shape }) => (shape.kind as z.ZodLiteral).value === kind)?.shape ?? {};
}
