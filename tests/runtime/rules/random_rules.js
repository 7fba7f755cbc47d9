// Random message types with rules of every kind, and for each a maker of messages as JSON.
"use strict";
const { below, pick, chance, times, quoted, pools, formats, nearly, pattern } = require("./random_values.js");

const known = { duration: "Duration", timestamp: "Timestamp", field_mask: "FieldMask", any: "Any" };
const wrappers = { float: "Float", double: "Double", int32: "Int32", int64: "Int64", uint32: "UInt32",
  uint64: "UInt64", bool: "Bool", string: "String", bytes: "Bytes" };
const isInteger = (kind) => /\d$/.test(kind);
const isReal = (kind) => kind == "float" || kind == "double";

const predefined = `syntax = "proto2";
package extra;
import "buf/validate/validate.proto";
extend buf.validate.Int32Rules {
  optional int32 step = 1001 [(buf.validate.predefined).cel = {id: "int32.step"
    expression: "this % rule != 0 ? 'must be a multiple of %d'.format([rule]) : ''"}];
}
extend buf.validate.StringRules {
  optional string shape = 1001 [(buf.validate.predefined).cel = {id: "string.shape"
    message: "has the wrong shape" expression: "this.matches(rule) || has(rules.max_len)"}];
}
extend buf.validate.RepeatedRules {
  repeated int32 sizes = 1001 [(buf.validate.predefined).cel = {id: "repeated.sizes"
    expression: "this.size() in rule"}];
}`;

const header = `import "buf/validate/validate.proto";
import "extra.proto";
${["any", "duration", "field_mask", "timestamp", "wrappers"].map((name) => `import "google/protobuf/${name}.proto";`).join("\n")}
enum Color { NONE = 0; RED = 1; BLUE = 3; DARK = -1; }`;

// What is known of the type that is being made.
let facts;
/** Marks a rule that has no native check, or one that counts towards the cost. */
function costly(rule) {
  facts.isNative = false;
  return rule;
}
const some = (percent, makers) => makers.filter(() => chance(percent)).map((make) => make());

function standardRules(kind, format) {
  const one = () => pick(pools[kind]).text;
  const list = (name) => () => `${name}: [${times(chance(20) ? 12 : 1 + below(4), one)}]`;
  const size = (name) => () => `${name}: ${below(4)}`;
  const text = (name) => () => `${name}: ${one()}`;
  const lists = kind == "timestamp" ? [] : [list("in"), list("not_in")];
  const choices = some(12, [text("const"), ...lists, list("example")]);
  const flag = (name) => `${name}: ${chance(90)}`;
  if (format == "well_known_regex") {
    const name = `well_known_regex: KNOWN_REGEX_HTTP_HEADER_${pick(["NAME", "VALUE"])}`;
    return [costly(name), ...some(60, [() => `strict: ${chance(40)}`])];
  }
  if (format) return [/ulid|fqn/.test(format) ? costly(flag(format)) : flag(format)];
  switch (kind) {
    case "bool":
      return [text("const")()];
    case "enum":
      return [...choices, ...some(60, [() => flag("defined_only")])];
    case "any":
      return some(60, ["in", "not_in"].map((name) => () => `${name}: "${pick(pools.any.slice(1)).json["@type"]}"`));
    case "field_mask":
      return costly(some(40, [text("const"), () => 'in: ["a"]', () => 'not_in: ["a.b", "b"]']));
    case "string":
    case "bytes": {
      const own = kind == "bytes"
        ? [() => flag(pick(["ip", "ipv4", "ipv6", "uuid"]))]
        : [...["len_bytes", "min_bytes", "max_bytes"].map(size), text("not_contains"),
          () => costly(`[extra.shape]: ${quoted(pattern())}`)];
      const shared = [...["len", "min_len", "max_len"].map(size), ...["prefix", "suffix", "contains"].map(text)];
      if (kind == "bytes" && chance(30)) return own.map((make) => make());
      if (chance(25)) return [costly(`pattern: ${quoted(pattern())}`)];
      return [...choices, ...some(12, own), ...some(12, shared)];
    }
  }
  const bound = (name) => () =>
    kind == "timestamp" && chance(20) ? flag(name + "_now") : text(pick([name, name + "e"]))();
  const own = {
    float: () => flag("finite"),
    double: () => flag("finite"),
    int32: () => costly(`[extra.step]: ${1 + below(3)}`),
    timestamp: () => `within: ${pick(pools.duration).text}`,
  }[kind];
  const bounds = some(75, [bound("gt"), bound("lt")]);
  // What a bound of NaN means is left to CEL.
  if (/: nan/.test(bounds.join())) costly();
  return [...choices, ...bounds, ...some(30, own ? [own] : [])];
}

function customRule(expression) {
  if (chance(30)) return costly(`cel_expression: ${quoted(expression)}`);
  const verdict = chance(50) ? expression : `${expression} ? '' : 'not so'`;
  return costly(`cel: {id: "own.${below(99)}" ${chance(50) ? 'message: "said"' : ""} expression: ${quoted(verdict)}}`);
}

function expressionFor(kind) {
  if (isReal(kind)) return pick(["this.isNan()", "this.isInf()", "this.isInf(1)", "!this.isInf(-1)", "this > 1.0"]);
  if (isInteger(kind)) return /^[uf]/.test(kind) ? pick(["this % 2u == 0u", "6u / this > 2u"]) : "this < 3";
  const version = pick([0, 4, 6, 5]);
  return pick({
    bool: ["this"],
    enum: ["this != 1"],
    string: ["isEmail()", "isHostname()", "isIp()", `isIp(${version})`, "isUri()", "isUriRef()", "isIpPrefix()",
      `isIpPrefix(${version})`, "isIpPrefix(true)", `isIpPrefix(${version}, true)`, "isHostAndPort(false)",
      "isHostAndPort(true)"].map((call) => "this." + call),
    bytes: ["this.startsWith(b'a')", "this.endsWith(b'b')", "this.contains(b'bc')"],
    duration: ["this > duration('1s')"],
    timestamp: ["this <= now"],
    field_mask: ["'a' in getField(this, 'paths')"],
    any: ["true"],
  }[kind]);
}

const ignore = () => some(20, [() => `ignore: IGNORE_${pick(["UNSPECIFIED", "IF_ZERO_VALUE", "IF_ZERO_VALUE", "ALWAYS"])}`]);

/** A single value: its `type`, its `rules`, and a way to `make` one. */
function randomValue(kinds, nested) {
  if (nested.length > 0 && chance(12)) {
    const inner = pick(nested);
    facts.isNative &&= inner.isNative;
    return { type: inner.name, isMessage: true, rules: ignore(), make: inner.make };
  }
  const kind = kinds.includes("string") && chance(30) ? "string" : pick(kinds);
  const format = kind == "string" && chance(55) ? pick(Object.keys(formats)) : undefined;
  const isWrapped = kinds.includes("any") && kind in wrappers && chance(12);
  const rules = [...ignore(), ...some(12, [() => customRule(expressionFor(kind))])];
  if (chance(90)) rules.push(`${kind}: {${standardRules(kind, format).join(" ")}}`);
  const typeName = isWrapped ? wrappers[kind] + "Value" : known[kind];
  return {
    kind,
    type: typeName ? "google.protobuf." + typeName : kind == "enum" ? "Color" : kind,
    isMessage: typeName !== undefined,
    rules,
    make: () => (format ? nearly(format) : pick(pools[kind]).json),
  };
}

const allKinds = Object.keys(pools).concat("enum", "bytes", ...Array(2).fill(["double", "duration", "timestamp"]).flat());
const keyKinds = allKinds.filter((kind) => isInteger(kind) || kind == "string" || kind == "bool");

function randomField(nested, mayRepeat) {
  const value = randomValue(allKinds, nested);
  const shape = mayRepeat ? pick(["", "", "", "optional", "repeated", "repeated", "map"]) : "";
  if (shape == "" || shape == "optional") return { ...value, type: `${shape} ${value.type}` };
  const size = (name) => () => `${name}: ${below(4)}`;
  const rules = [...ignore(), ...some(10, [() => customRule("size(this) != 2")])];
  if (shape == "repeated") {
    const own = some(25, [size("min_items"), size("max_items")]);
    if (!value.isMessage && chance(30)) own.push(`unique: ${chance(90)}`);
    if (!value.isMessage && chance(10)) rules.push(customRule("this.unique()"));
    if (chance(8)) own.push(costly("[extra.sizes]: [0, 2]"));
    rules.push(`repeated: {${own.join(" ")} items: {${value.rules.join(" ")}}}`);
    // A long list of one value has one other, at any place of a block that is checked at once.
    const long = () => {
      const all = Array(17 + below(20)).fill(value.make());
      all[below(all.length)] = value.make();
      return all;
    };
    const make = () => (value.kind && chance(20) ? long() : times(below(4), value.make));
    return { type: "repeated " + value.type, rules, make };
  }
  const key = randomValue(keyKinds, []);
  const sizes = some(25, [size("min_pairs"), size("max_pairs")]).join(" ");
  rules.push(`map: {${sizes} keys: {${key.rules.join(" ")}} values: {${value.rules.join(" ")}}}`);
  const make = () => Object.fromEntries(times(below(4), () => [key.make(), value.make()]));
  return { type: `map<${key.type}, ${value.type}>`, rules, make };
}

/** A type that may hold those of `nested`. */
function randomType(name, nested) {
  facts = { isNative: true };
  const hasOneof = chance(12);
  const fields = times(hasOneof ? 2 : pick([1, 1, 1, 2, 3]), () => randomField(nested, !hasOneof));
  // Such a type is refused, so no other may hold it.
  const isWrong = chance(3);
  if (isWrong) {
    fields[0] = { type: pick(["int64", "Color", "google.protobuf.Duration"]), make: () => undefined,
      rules: [pick(["int32: {gt: 0}", "string: {}", "repeated: {}", "map: {}", "timestamp: {}"])] };
  }
  let body = fields.map((field, index) => {
    const rules = [...field.rules, ...some(15, [() => "required: true"])].join(" ");
    return `${field.type} f${index} = ${index + 1} [(buf.validate.field) = {${rules}}];`;
  }).join("\n");
  if (hasOneof) body = `oneof choice { option (buf.validate.oneof).required = ${chance(70)};\n${body} }`;
  const names = JSON.stringify(fields.map((_, index) => "f" + index).slice(0, 2));
  const own = some(10, [() => `oneof: {fields: ${names} required: ${chance(50)}}`, () => customRule("has(this.f0)")]);
  const make = () => {
    const entries = fields.map((field, index) => ["f" + index, field.make()]).filter(([, json]) => json !== undefined);
    return Object.fromEntries((hasOneof ? entries.slice(below(2)).slice(0, 1) : entries).filter(() => chance(88)));
  };
  const source = `message ${name} {\noption (buf.validate.message) = {${own.join(" ")}};\n${body}\n}`;
  return { name, source, make, isWrong, isNative: facts.isNative };
}

/** A type for one format of strings, whose grammar needs many more values than a bound does. */
function formatType(name, format) {
  facts = { isNative: true };
  const rules = `repeated: {items: {string: {${standardRules("string", format).join(" ").replace(/false$/, "true")}}}}`;
  const source = `message ${name} { repeated string f0 = 1 [(buf.validate.field) = {${rules}}]; }`;
  return { name, source, make: () => ({ f0: times(60, () => nearly(format)) }), isNative: facts.isNative };
}

/** A type with two bounds, whose one message has every value of the kind. */
function rangeType(name, kind) {
  const bounds = ["gt", "lt"].map((bound) => `${bound}${pick(["", "e"])}: ${pick(pools[kind]).text}`);
  const type = kind in known ? "google.protobuf." + known[kind] : kind;
  const source = `message ${name} { repeated ${type} f0 = 1 [(buf.validate.field).repeated.items.${kind} = {${bounds.join(" ")}}]; }`;
  return { name, source, make: () => ({ f0: pools[kind].map((value) => value.json) }), count: 1 };
}

module.exports = { predefined, header, randomType, formatType, rangeType };
