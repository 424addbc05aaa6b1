import { expect, test } from "vitest";
import { describeMethods } from "#lib/spec/methods";

function typeOf(schema) {
  if (schema.enum) return schema.enum.map((value) => `\`${value}\``).join(", ");
  return schema.type === "array" ? `list of ${schema.items.type}s` : (schema.type ?? "object");
}

function section({ kind, summary, parameters }) {
  const rows = Object.entries<any>(parameters.properties).map(([name, schema]) => {
    const fallback = schema.default === undefined ? "" : `\`${JSON.stringify(schema.default)}\``;
    return `| \`${name}\` | ${typeOf(schema)} | ${fallback} | ${schema.description} |`;
  });
  return [
    `### \`${kind}\``,
    "",
    summary,
    "",
    "| Parameter | Type | Default | Meaning |",
    "|---|---|---|---|",
    ...rows,
    "",
  ].join("\n");
}

test("the reference page says what the registries say (`npm test -- --update` rewrites it)", async () => {
  const { steps, learners } = describeMethods();
  const page = [
    "# Steps and learners\n",
    "This page is generated from the registries, as is `GET /methods`, which adds each parameter's bounds. Any number may be",
    '`{"search": [a, b, c]}`. [Samplers](samplers.md) and [networks](networks.md) give the rules behind the parameters.\n',
    "## Steps\n",
    ...steps.map(section),
    "## Learners\n",
    ...learners.map(section),
  ].join("\n");
  expect(page).not.toContain("undefined");
  await expect(page).toMatchFileSnapshot("../docs/methods.md");
});
