// Compares dynmsg with @bufbuild/protovalidate on random rules and messages.
// usage: node compare.js DYNMSG RULES_RUNNER FOLDER [TYPES [SEED]]; FOLDER has validate.proto
"use strict";
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const { isDeepStrictEqual: same } = require("node:util");
const protobuf = require("@bufbuild/protobuf");
const { FileDescriptorSetSchema } = require("@bufbuild/protobuf/wkt");
const { createValidator, CompilationError } = require("@bufbuild/protovalidate");
const { NOW, seed, times, formats } = require("./random_values.js");
const { predefined, header, randomType, formatType, rangeType } = require("./random_rules.js");

const [dynmsg, runner, folder, typeCount = 1000, firstSeed = 1] = process.argv.slice(2);
const messagesOfEach = 6;
seed(Number(firstSeed));

const types = [];
for (let index = 0; index < Number(typeCount); ++index) {
  types.push(randomType("T" + index, types.slice(-4).filter((type) => !type.isWrong)));
}
for (const format of Object.keys(formats)) types.push(formatType("T" + types.length, format));
for (const kind of ["double", "duration", "timestamp"]) times(40, () => types.push(rangeType("T" + types.length, kind)));
fs.writeFileSync(`${folder}/extra.proto`, predefined);
fs.writeFileSync(`${folder}/random.proto`, ['syntax = "proto3";', header, ...types.map((type) => type.source)].join("\n"));
const set = `${folder}/random.binpb`;
execFileSync(dynmsg, ["compile", "-s", `${folder}/random.proto`, "-o", set], { stdio: "inherit" });
const registry = protobuf.createFileRegistry(protobuf.fromBinary(FileDescriptorSetSchema, fs.readFileSync(set)));

const cases = types.flatMap((type) =>
  times(type.count ?? messagesOfEach, () => {
    const schema = registry.getMessage(type.name);
    const json = type.make();
    const bytes = protobuf.toBinary(schema, protobuf.fromJson(schema, json, { registry }));
    return { type, schema, json, bytes };
  }),
);
const input = cases.map(({ type, bytes }) => `${type.name} 0x${Buffer.from(bytes).toString("hex")}\n`).join("");
const threads = JSON.parse(execFileSync(runner, [set, `${NOW}`], { input, maxBuffer: 2 ** 30 }));

globalThis.Date = class extends Date {
  constructor(...parts) {
    super(...(parts.length > 0 ? parts : [NOW * 1000]));
  }
};
// The oracle runs the CEL of validate.proto, which defines the rules.
const oracle = createValidator({ registry, disableNativeRules: true });

function pathText(path) {
  const keyText = (key) => (typeof key == "string" ? JSON.stringify(key) : key);
  const stepText = (step) =>
    step.kind == "list_sub" ? `[${step.index}]` : step.kind == "map_sub" ? `[${keyText(step.key)}]` : "." + step.name;
  return path.map(stepText).join("").slice(1);
}

// Doubles in messages count by value: JavaScript prints exponents, and no sign on zero.
const byValue = (text) => text.replace(/-?\d+(\.\d+)?e[-+]\d+|-?\d{22,}|-?0\.0{6}\d+|-0(?![.\d])/g, (n) => `${Number(n)}`);
const sorted = (violations) =>
  violations.map(([path, id, text, forKey]) => JSON.stringify([path, id, byValue(text), forKey])).sort();
const seen = new Set();
const counts = { valid: 0, invalid: 0, failed: 0, refused: 0, native: 0 };

/** What is wrong with our outcome, if anything. */
function judge({ type, schema, bytes }, ours) {
  const theirs = oracle.validate(schema, protobuf.fromBinary(schema, bytes));
  if (theirs.error instanceof CompilationError) {
    ++counts.refused;
    return ours.refused ? undefined : `the oracle refuses the rules: ${theirs.error}`;
  }
  if (ours.refused) return "only we refuse the rules";
  if (!same(ours.usual, ours.only_cel)) return "native checks and CEL differ";
  if (theirs.kind == "error") {
    ++counts.failed;
    return typeof ours.usual == "string" ? undefined : `the oracle fails: ${theirs.error}`;
  }
  ++counts[theirs.kind];
  const expected = (theirs.violations ?? []).map((one) => [pathText(one.field), one.ruleId, one.message, one.forKey]);
  for (const [, id] of expected) seen.add(id);
  if (typeof ours.usual == "string" || !same(sorted(ours.usual), sorted(expected))) {
    return `the oracle finds ${sorted(expected)}`;
  }
  if (!same(ours.first, ours.usual.slice(0, 1))) return "the first violation differs";
  if (theirs.kind == "invalid" || !type.isNative) return undefined;
  ++counts.native;
  if (!same(ours.only_native, [])) return "a native check does not pass a valid value";
  return ours.allocations == 0 ? undefined : "a valid message allocates";
}

let faults = 0;
cases.forEach((one, index) => {
  const [ours, again] = threads.map((outcomes) => outcomes[index]);
  const fault = same(ours.usual, again.usual) ? judge(one, ours) : "two threads differ";
  if (fault && ++faults <= 10) {
    console.log(`${one.type.source}\n${JSON.stringify(one.json)}\n${fault}\nours: ${JSON.stringify(ours)}\n`);
  }
});

// The default sample must break every rule that validate.proto declares; all integers count as one kind.
const general = (id) => id.replace(/^\w+(32|64)\./, "integer.").replace(/^float\./, "double.");
const source = fs.readFileSync(`${folder}/buf/validate/validate.proto`, "utf8");
const declared = [...source.matchAll(/\bid: "([\w.]+)"/g)].map((match) => match[1]).filter((id) => !id.endsWith(".example"));
const structural = ["required", "message.oneof", "enum.defined_only", "any.in", "any.not_in", "int32.step", "string.shape", "repeated.sizes"];
const broken = new Set([...seen].map(general));
const missed = [...new Set([...declared, ...structural].map(general))].filter((id) => !broken.has(id));
console.log(`${cases.length} messages, ${faults} faults`, counts, `${broken.size} kinds of violation; never seen: ${missed}`);
const isWhole = declared.length > 0 && (missed.length == 0 || process.argv.length > 5);
process.exit(faults == 0 && isWhole ? 0 : 1);
