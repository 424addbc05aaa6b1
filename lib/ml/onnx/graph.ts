import { BinaryWriter, WireType } from "@bufbuild/protobuf/wire";

// Field numbers and codes in this file are those of onnx.proto.
const IR_VERSION = 9;
const OPSET_VERSION = 18;
const ELEMENT_CODES = { float32: 1, int32: 6, int64: 7, float64: 11 };
const ATTRIBUTE_CODES = { float: 1, int: 2, string: 3, ints: 7 };

export type ElementType = keyof typeof ELEMENT_CODES;
export type ConstantValues = Float32Array | Int32Array | BigInt64Array | Float64Array;

/** A length, or a name for one that each run may choose. */
export type Dimension = number | string;

/** Bare numbers are integers. */
export type Attribute = number | number[] | string | { float: number };
export type Attributes = Record<string, Attribute>;

/** Builds an ONNX model. A value is known by its name, which `input`, `constant` and `node` return. */
export class Graph {
  readonly #fields = new Message();
  #valueCount = 0;

  input(name: string, shape: Dimension[], type: ElementType = "float32"): string {
    this.#fields.message(11, valueInfo(name, shape, type));
    return name;
  }

  constant(values: ConstantValues, shape: number[] = [values.length]): string {
    const name = this.#freshName();
    const tensor = new Message();
    for (const length of shape) tensor.integer(1, length);
    tensor.integer(2, ELEMENT_CODES[elementTypeOf(values)]).text(8, name);
    tensor.bytes(9, new Uint8Array(values.buffer, values.byteOffset, values.byteLength));
    this.#fields.message(5, tensor);
    return name;
  }

  /** A constant list of the kind that operators take for shapes and axes. */
  integers(values: number[]): string {
    return this.constant(BigInt64Array.from(values, BigInt));
  }

  /** Adds an operator with one result, after the nodes that it reads. */
  node(operator: string, inputs: string[], attributes: Attributes = {}): string {
    return this.nodeWithResults(1, operator, inputs, attributes)[0];
  }

  nodeWithResults(count: number, operator: string, inputs: string[], attributes: Attributes = {}): string[] {
    const names = Array.from({ length: count }, () => this.#freshName());
    this.#fields.message(1, node(operator, inputs, names, attributes));
    return names;
  }

  /** Publishes a value under a name. ONNX Runtime folds the renaming away. */
  output(name: string, value: string, shape: Dimension[], type: ElementType = "float32"): void {
    this.#fields.message(1, node("Identity", [value], [name], {}));
    this.#fields.message(12, valueInfo(name, shape, type));
  }

  /** The model's bytes. Call it once, last. */
  serialise(): Uint8Array {
    return new Message()
      .integer(1, IR_VERSION)
      .text(2, "ballast")
      .message(7, this.#fields.text(2, "ballast"))
      .message(8, new Message().text(1, "").integer(2, OPSET_VERSION))
      .finish();
  }

  #freshName(): string {
    return `_${this.#valueCount++}`;
  }
}

function elementTypeOf(values: ConstantValues): ElementType {
  if (values instanceof Float32Array) return "float32";
  if (values instanceof Float64Array) return "float64";
  return values instanceof Int32Array ? "int32" : "int64";
}

function valueInfo(name: string, shape: Dimension[], type: ElementType): Message {
  const dimensions = new Message();
  for (const length of shape) {
    dimensions.message(
      1,
      typeof length === "number" ? new Message().integer(1, length) : new Message().text(2, length),
    );
  }
  const tensorType = new Message().integer(1, ELEMENT_CODES[type]).message(2, dimensions);
  return new Message().text(1, name).message(2, new Message().message(1, tensorType));
}

function node(operator: string, inputs: string[], outputs: string[], attributes: Attributes): Message {
  const fields = new Message();
  for (const input of inputs) fields.text(1, input);
  for (const output of outputs) fields.text(2, output);
  fields.text(4, operator);
  for (const [name, value] of Object.entries(attributes)) fields.message(5, attribute(name, value));
  return fields;
}

function attribute(name: string, value: Attribute): Message {
  const fields = new Message().text(1, name);
  if (typeof value === "number") return fields.integer(3, value).integer(20, ATTRIBUTE_CODES.int);
  if (typeof value === "string") return fields.text(4, value).integer(20, ATTRIBUTE_CODES.string);
  if (!Array.isArray(value)) return fields.float(2, value.float).integer(20, ATTRIBUTE_CODES.float);
  for (const item of value) fields.integer(8, item);
  return fields.integer(20, ATTRIBUTE_CODES.ints);
}

/** A protocol buffer message, written field by field. */
class Message {
  readonly #writer = new BinaryWriter();

  integer(field: number, value: number): this {
    this.#writer.tag(field, WireType.Varint).int64(value);
    return this;
  }

  float(field: number, value: number): this {
    this.#writer.tag(field, WireType.Bit32).float(value);
    return this;
  }

  text(field: number, value: string): this {
    this.#writer.tag(field, WireType.LengthDelimited).string(value);
    return this;
  }

  bytes(field: number, value: Uint8Array): this {
    this.#writer.tag(field, WireType.LengthDelimited).bytes(value);
    return this;
  }

  message(field: number, value: Message): this {
    return this.bytes(field, value.finish());
  }

  finish(): Uint8Array {
    return this.#writer.finish();
  }
}
