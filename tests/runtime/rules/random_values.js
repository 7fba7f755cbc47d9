// Seeded choices, and for each kind of value a few that lie close together or at its limits. Rules
// and messages draw on the same few, so values fall on a rule's bounds and next to them.
"use strict";

const NOW = 1700000000;
let state = 1;

function seed(number) {
  state = number >>> 0 || 1;
}
function below(count) {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return Math.floor((state / 2 ** 32) * count);
}
const pick = (choices) => choices[below(choices.length)];
const chance = (percent) => below(100) < percent;
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

const quoted = (bytes) =>
  `"${[...Buffer.from(bytes)].map((byte) => "\\" + byte.toString(8).padStart(3, "0")).join("")}"`;

// A value is its `text` in a .proto file and its `json` in a message.
function integers(bits, signed) {
  const top = 2n ** BigInt(signed ? bits - 1 : bits);
  const low = signed ? [-top, 1n - top, -1n] : [];
  return [...low, 0n, 1n, 2n, 3n, 4n, top - 2n, top - 1n].map((n) => ({ text: `${n}`, json: `${n}` }));
}
function reals(tiny, next, largest) {
  const named = { inf: "Infinity", "-inf": "-Infinity", nan: "NaN" };
  return [
    ...[0, tiny, -tiny, 1, next, 2, 2.5, -1, largest].map((n) => ({ text: `${n}`, json: n })),
    { text: "-0.0", json: -0 },
    ...Object.entries(named).map(([text, json]) => ({ text, json })),
  ];
}
const string = (json) => ({ text: quoted(json), json });
const bytes = (hex) => ({
  text: quoted(Buffer.from(hex, "hex")),
  json: Buffer.from(hex, "hex").toString("base64"),
});
const digits = (nanos) => `${Math.abs(nanos)}`.padStart(9, "0");
const duration = (seconds, nanos = 0) => ({
  text: `{seconds: ${seconds} nanos: ${nanos}}`,
  json: `${seconds < 0 || nanos < 0 ? "-" : ""}${Math.abs(seconds)}.${digits(nanos)}s`,
});
const timestamp = (seconds, nanos = 0) => ({
  text: `{seconds: ${seconds} nanos: ${nanos}}`,
  json: new Date(seconds * 1000).toISOString().replace(".000", "." + digits(nanos)),
});
const mask = (...paths) => ({ text: `{paths: ${JSON.stringify(paths)}}`, json: paths.join(",") });

const pools = {
  float: reals(2 ** -149, 1 + 2 ** -23, 2 ** 127),
  double: reals(5e-324, 1 + 2 ** -52, Number.MAX_VALUE),
  bool: [false, true].map((json) => ({ text: `${json}`, json })),
  string: ["", "a", "ab", "abc", "b", "bc", "A1", "é", "aé", "日本", "a😀", "a\n", "a_1", "1.5"].map(string),
  bytes: ["", "", "00", "61", "6162", "616263", "62", "c3a9", "01020304", "07".repeat(16)].map(bytes),
  enum: [-1, 0, 1, 2, 3, 7].map((json) => ({ text: `${json}`, json })),
  duration: [[0], [0, 1], [0, -1], [0, 999999999], [1], [1, 1], [-1], [3600]].map((t) => duration(...t)),
  timestamp: [[0], [-1, 999999999], [NOW - 3600], [NOW - 1], [NOW - 1, 999999999], [NOW], [NOW, 1],
    [NOW + 1], [NOW + 1, 1], [253402300799, 999999999], [-62135596800]].map((t) => timestamp(...t)),
  field_mask: [mask(), mask("a"), mask("a.b"), mask("ab"), mask("a", "b"), mask("b", "a")],
  any: [{ json: {} }, ...["Duration", "Int64Value"].map((name) => ({
    json: { "@type": `type.googleapis.com/google.protobuf.${name}`, value: name == "Duration" ? "1s" : "1" },
  }))],
};
for (const kind of ["int", "uint", "sint", "fixed", "sfixed"]) {
  for (const bits of [32, 64]) pools[kind + bits] = integers(bits, /^(s|int)/.test(kind));
}

const ipv4 = ["0.0.0.0", "192.168.1.0", "255.255.255.255", "10.0.0.256", "1.02.3.4", "128.0.0.0"];
const ipv6 = ["::", "::1", "8000::", "2001:db8::", "1:2:3:4:5:6:7:8", "1:2:3:4:5:6:7::", "fe80::a%en1", "::ffff:1.2.3.4", "A:b::0fFf"];
const hosts = ["a", "example.com", "a-b.c.", "1.a2", "a.12", "x".repeat(63) + ".y", ("x".repeat(49) + ".").repeat(5) + "abc"];
const prefix = (addresses, lengths) => () => `${pick(addresses)}/${pick(lengths)}`;
const prefix4 = prefix(ipv4, [0, 1, 21, 23, 24, 32, 33]);
const prefix6 = prefix(ipv6, [0, 1, 28, 29, 32, 127, 128, 129]);
const host = () => pick([pick(hosts), pick(ipv4), `[${pick(ipv6)}]`]);
const reference = () =>
  (chance(60) ? "//" + pick(["", "", "u:p@", "%41@"]) + pick([host(), "", "%c3%a9", "%e2%82", "[v1f.a:]", "[::1%25e%6e]"]) + pick(["", ":", ":80"]) : "") +
  pick(["", "/", "/a/b:c", "a@b", "./%2F"]) + pick(["", "?", "?a=b/?"]) + pick(["", "#", "#x?/"]);
const either = (...makers) => () => pick(makers)();
const oneOf = (...choices) => () => pick(choices);

// For each format of strings, text that has it or nearly so.
const formats = {
  email: () => `${pick(["a", "a.b+c", "!#$%&'*/=?^_`{|}~-"])}@${pick(hosts)}`,
  hostname: oneOf(...hosts),
  ip: oneOf(...ipv4, ...ipv6),
  ipv4: oneOf(...ipv4),
  ipv6: oneOf(...ipv6),
  uri: () => pick(["https:", "a+b.c-1:", "1a:"]) + reference(),
  uri_ref: () => pick(["", "", "s:"]) + reference(),
  address: oneOf(...hosts, ...ipv4, ...ipv6),
  uuid: oneOf("0123abcd-EF45-6789-afAF-09090909ffff"),
  tuuid: oneOf("0123abcdEF456789afAF09090909ffff"),
  ip_with_prefixlen: either(prefix4, prefix6),
  ipv4_with_prefixlen: prefix4,
  ipv6_with_prefixlen: prefix6,
  ip_prefix: either(prefix4, prefix6),
  ipv4_prefix: prefix4,
  ipv6_prefix: prefix6,
  host_and_port: () => host() + pick(["", ":0", ":80", ":080", ":65535", ":65536"]),
  ulid: oneOf("01ARZ3NDEKTSV4RRFFQ69G5FAV", "8zzzzzzzzzzzzzzzzzzzzzzzzz"),
  protobuf_fqn: oneOf("a.B_c", "_x", ".a"),
  protobuf_dot_fqn: oneOf(".a.B_c", "a"),
  well_known_regex: oneOf(":path", "X-Id", "a b\t", "a\r"),
};

function nearly(format) {
  if (chance(10)) return "";
  const letters = [...formats[format]()];
  while (chance(35)) {
    const added = chance(70) ? [pick([..."09:/.-@%[]#?_ gGfF`aé"])] : [];
    letters.splice(below(letters.length + 1), below(2), ...added);
  }
  const text = letters.join("");
  // Where the oracle departs from the RFCs, as docs/rules.md lists.
  const departs = format.startsWith("uri") ? /#.*#|\[[^v\]]*\./ : /[^:]:[/%]/;
  return departs.test(text) ? nearly(format) : text;
}

function pattern() {
  const atoms = ["a", "b", "c", ".", "[a-c]", "[^a]", "\\w", "\\d", "\\D", "\\.", "[\\]a]", "[a-z_]", "é", "(a|b)", "[[:alpha:]]", "\\pL"];
  const counts = ["", "", "?", "*", "+", "{2}", "{1,}", "{0,2}", "+?"];
  const runs = times(1 + below(3), () => pick(atoms) + pick(counts)).join("");
  return (chance(85) ? "^" : "") + runs + (chance(85) ? "$" : "");
}

module.exports = { NOW, seed, below, pick, chance, times, quoted, pools, formats, nearly, pattern };
