// Random well-typed expressions over a random record, with the results that @bufbuild/cel gives.
"use strict";

const cel = require("@bufbuild/cel");
const { strings } = require("@bufbuild/cel/ext");
const { fromJson, toJson } = require("@bufbuild/protobuf");

const PACKAGE = "cel.expr.conformance.proto3";
const RECORD = `${PACKAGE}.TestAllTypes`;

// In a form, <type> stands for an expression of that type, and T for one type chosen at random.
// <x:type:result> is an expression of the type `result` in which the variable x has a `type`.
const SCALARS = ["bool", "int", "uint", "double", "string", "bytes", "timestamp", "duration"];
const words = (text) => text.trim().split(/\s+/);
const LEAVES = {
  bool: words("true false this.single_bool has(this.single_int64) has(this.standalone_message)"),
  int: words(`0 1 2 3 -1 -7 40 9223372036854775807 -9223372036854775808 0x7fffffff
    this.single_int32 this.single_int64 this.standalone_enum TestAllTypes.NestedEnum.BAR`),
  uint: words("0u 1u 2u 40u 18446744073709551615u this.single_uint32 this.single_uint64"),
  double: words("0.0 -0.0 1.0 2.5 -7.25 .5 1e3 1e300 this.single_float this.single_double"),
  string: [...words(String.raw`'' 'a' "b" 'ab' 'a,b,,c' 'Été' '12' r'\d' this.single_string`), "' a '"],
  bytes: words(String.raw`b'' b'a' b'ab' b'\xc3\xa9' b'\377' this.single_bytes`),
  timestamp: words(`timestamp('2024-02-29T23:59:59.5Z') timestamp('1969-12-31T12:00:00-08:00')
    timestamp('2061-03-27T00:59:59Z') this.single_timestamp`),
  duration: words("duration('0s') duration('90m') duration('-1.5s') duration('4000h') this.single_duration"),
  message: words("this.standalone_message TestAllTypes.NestedMessage{}"),
  "list(int)": words("this.repeated_int64 [1,2,3]"),
  "list(string)": words("this.repeated_string ['a','b']"),
  "list(message)": words("this.repeated_nested_message"),
  "map(string)": words("this.map_string_string {'a':'b'}"),
  "map(message)": words("this.map_string_message"),
};
const TIME_PARTS = words("FullYear Month Date DayOfMonth DayOfWeek Hours Minutes Seconds");
const ZONES = words("America/Chicago Europe/London Australia/Lord_Howe +05:30 -08:00 UTC");
const between = (type, operators) => words(operators).map((sign) => `<${type}> ${sign} <${type}>`);
const RELATIONS = "== != < <= > >=";
const FORMS = {
  bool: [
    ...between("T", RELATIONS),
    ...between("bool", "&& || && ||"),
    ...words(RELATIONS).map((sign) => `dyn(<number>) ${sign} <number>`),
    ...words(RELATIONS).map((sign) => `<number> ${sign} <number>`),
    ...words("all exists exists_one").flatMap((macro) => [
      `<list(T)>.${macro}(x, <x:T:bool>)`,
      `<list(message)>.${macro}(y, <y:message:bool>)`,
      `<map(T)>.${macro}(k, <k:string:bool>)`,
    ]),
    ...words("contains startsWith endsWith").map((name) => `<string>.${name}(<string>)`),
    ...["<list(T)> == <list(T)>", "<map(T)> != <map(T)>", "<message> == <message>", "!<bool>"],
    ...["<T> in <list(T)>", "<string> in <map(T)>", "has(<map(T)>.a)", "has(<message>.bb)"],
    ...["<string>.matches('^a.*b$|é')", "type(<T>) == type(<number>)", "dyn(<T>) == <string>"],
  ],
  int: [
    ...between("int", "+ - * / %"),
    ...["-(<int>)", "int(<uint>)", "int(<double>)", "int(<timestamp>)", "int(string(<int>))"],
    ...["size(<string>)", "<bytes>.size()", "size(<list(T)>)", "size(<map(T)>)", "<message>.bb"],
    ...["<string>.indexOf(<string>)", "<string>.lastIndexOf(<string>)"],
    ...["<timestamp>.get{part}()", "<timestamp>.get{part}('{zone}')", "<duration>.getMinutes()"],
  ],
  uint: [...between("uint", "+ - * / %"), "uint(<int>)", "uint(<double>)"],
  double: [...between("double", "+ - * /"), "-(<double>)", "double(<int>)", "double(<uint>)"],
  string: [
    ...["<string> + <string>", "string(<int>)", "string(<uint>)", "string(<bytes>)"],
    ...words("lowerAscii upperAscii trim").map((name) => `<string>.${name}()`),
    ...["<string>.charAt(<int>)", "<string>.substring(<int>)", "<string>.substring(<int>, <int>)"],
    ...["<string>.replace('a', <string>)", "<list(string)>.join(<string>)"],
    ...["strings.quote(<string>)", "'%s|%d|%x'.format([<list(string)>, <int>, <uint>])"],
  ],
  bytes: ["<bytes> + <bytes>", "bytes(<string>)"],
  timestamp: ["<timestamp> + <duration>", "<timestamp> - <duration>"],
  duration: [...between("duration", "+ -"), "<timestamp> - <timestamp>"],
  message: ["TestAllTypes.NestedMessage{bb: <int> % 100}"],
  "list(string)": ["<string>.split(',')"],
};

function formsOf(type) {
  const [, container, element] = /^(list|map)\((.*)\)$/.exec(type) ?? [];
  const general = [`<bool> ? <${type}> : <${type}>`];
  if (container === "list") {
    general.push(`[<${element}>, <${element}>]`, `<${type}> + <${type}>`);
    general.push(`<${type}>.filter(x, <x:${element}:bool>)`, `<list(T)>.map(y, <y:T:${element}>)`);
    general.push(`<list(message)>.map(y, <y:message:bool>, <y:message:${element}>)`);
  } else if (container === "map") {
    general.push(`{'a': <${element}>, 'b': <${element}>}`);
  } else {
    general.push(`<list(${type})>[<int> % 2]`, `<map(${type})>['a']`, `<map(${type})>[<string>]`);
  }
  return [...general, ...(FORMS[type] ?? [])];
}

class Generator {
  constructor(seed) {
    this.state = seed;
  }

  below(count) {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.state / 2 ** 32) * count);
  }

  pick(items) {
    return items[this.below(items.length)];
  }

  leaf(type, scope) {
    const variables = Object.keys(scope).filter((name) => scope[name] === type);
    if (variables.length > 0 && this.below(3) > 0) return this.pick(variables);
    if (type === "int" && scope.y === "message" && this.below(2) > 0) return "y.bb";
    if (LEAVES[type]) return this.pick(LEAVES[type]);
    const element = this.leaf(type.slice(type.indexOf("(") + 1, -1), scope);
    return type.startsWith("list") ? `[${element}]` : `{'a': ${element}}`;
  }

  expression(type, depth, scope) {
    if (type === "number") type = this.pick(["int", "uint", "double"]);
    if (depth === 0 || this.below(6) === 0) return this.leaf(type, scope);
    const form = this.pick(formsOf(type))
      .replaceAll(/\bT\b/g, ((chosen) => () => chosen)(this.pick(SCALARS)))
      .replace("{part}", this.pick(TIME_PARTS))
      .replace("{zone}", this.pick(ZONES));
    return form.replaceAll(/<(?:(\w):(\w+):)?([\w()]+)>/g, (_, name, declared, wanted) => {
      const inner = this.expression(wanted, depth - 1, name ? { ...scope, [name]: declared } : scope);
      return /^[\w.]+$/.test(inner) && !/^[\d.]/.test(inner) ? inner : `(${inner})`;
    });
  }

  record() {
    const some = (make) => Array.from({ length: this.below(4) }, make);
    const text = () => this.pick(["", "a", "b", "ab", "é"]);
    const nested = () => ({ bb: this.below(3) });
    const fields = {
      singleBool: true,
      singleInt32: this.pick([-2147483648, -1, 2, 40]),
      singleInt64: this.pick(["1", "-7", "9007199254740993"]),
      singleUint32: this.pick([1, 4294967295]),
      singleUint64: this.pick(["2", "9223372036854775808"]),
      singleFloat: this.pick([2.5, 40, "NaN"]),
      singleDouble: this.pick([-1, 0.1, "Infinity"]),
      singleString: text(),
      singleBytes: "YQ==",
      singleTimestamp: new Date(this.below(4e9) * 1000).toISOString(),
      singleDuration: `${this.below(1e6) - 5e5}s`,
      standaloneEnum: this.below(3),
      standaloneMessage: nested(),
      repeatedInt64: some(() => this.below(4)),
      repeatedString: some(text),
      repeatedNestedMessage: some(nested),
      mapStringString: Object.fromEntries(some(() => [text(), text()])),
      mapStringMessage: Object.fromEntries(some(() => [text(), nested()])),
    };
    return Object.fromEntries(Object.entries(fields).filter(() => this.below(5) > 0));
  }
}

/** As the JSON of a cel.expr.Value. */
function valueJson(value, registry) {
  const inner = (part) => valueJson(part, registry);
  if (typeof value === "boolean") return { boolValue: value };
  if (typeof value === "bigint") return { int64Value: String(value) };
  if (typeof value === "number") return { doubleValue: String(value) };
  if (typeof value === "string") return { stringValue: value };
  if (value instanceof Uint8Array) return { bytesValue: Buffer.from(value).toString("base64") };
  if (cel.isCelUint(value)) return { uint64Value: String(value.value) };
  if (cel.isCelList(value)) return { listValue: { values: [...value].map(inner) } };
  if (cel.isCelMap(value)) {
    const entries = [...value].map(([key, part]) => ({ key: inner(key), value: inner(part) }));
    return { mapValue: { entries } };
  }
  const json = toJson(value.desc, value.message, { registry });
  const content = typeof json === "string" ? { value: json } : json;
  return { objectValue: { "@type": `type.googleapis.com/${value.desc.typeName}`, ...content } };
}

exports.randomTests = (registry, count, seed) => {
  process.env.TZ = "UTC";
  const generator = new Generator(seed);
  const environment = cel.celEnv({ registry, namespace: PACKAGE, funcs: strings });
  const types = [...Object.keys(LEAVES), "bool", "bool", "bool", "int", "string"];
  return Array.from({ length: count }, (_, index) => {
    const expr = generator.expression(generator.pick(types), 1 + generator.below(4), {});
    const record = generator.record();
    const result = cel.plan(environment, cel.parse(expr))({
      this: fromJson(registry.getMessage(RECORD), record),
    });
    const objectValue = { "@type": `type.googleapis.com/${RECORD}`, ...record };
    return {
      name: String(index),
      expr,
      container: PACKAGE,
      bindings: { this: { value: { objectValue } } },
      ...(cel.isCelError(result) ? { evalError: {} } : { value: valueJson(result, registry) }),
    };
  });
};
