// Times dynmsg and @bufbuild/protovalidate on the same messages, and prints the table.
// usage: node race.js RULES_TIME DESCRIPTOR_SET
"use strict";
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const protobuf = require("@bufbuild/protobuf");
const { FileDescriptorSetSchema } = require("@bufbuild/protobuf/wkt");
const { createValidator } = require("@bufbuild/protovalidate");

const [program, set] = process.argv.slice(2);
const registry = protobuf.createFileRegistry(protobuf.fromBinary(FileDescriptorSetSchema, fs.readFileSync(set)));
const request = {
  id: "3f2b8c1e-7a4d-4e9b-b6c5-0d1e2f3a4b5c",
  email: "orders.desk@example.com",
  name: "Example Trading Company",
  handle: "example_trading",
  country: "NZ",
  age: 42,
  account: "90071992547",
  latitude: -41.2865,
  plan: "PLAN_PAID",
  tags: ["wholesale", "priority", "apac"],
};
const values = Array.from({ length: 100000 }, (_, index) => (index * 0.6180339887) % 1);

/** The best of several rounds, in nanoseconds of processor time. */
function nanosecondsOf(job) {
  let best = Infinity;
  for (let round = 0, count = 1; round < 20; ) {
    const start = process.cpuUsage();
    for (let turn = 0; turn < count; ++turn) job();
    const { user, system } = process.cpuUsage(start);
    if (user + system < 30000) count *= 2;
    else (best = Math.min(best, ((user + system) * 1000) / count)), ++round;
  }
  return best;
}

const shown = (time) =>
  time < 1e3 ? `${time.toFixed(0)} ns` : time < 1e6 ? `${(time / 1e3).toFixed(1)} µs` : `${(time / 1e6).toFixed(1)} ms`;

console.log("| Message | Parse | Validate | Validate ÷ parse | `@bufbuild/protovalidate` |\n|---|--:|--:|--:|--:|");
for (const [title, name, json] of [["a request of ten fields", "Request", request], ["100,000 bounded doubles", "Readings", { values }]]) {
  const schema = registry.getMessage(name);
  const message = protobuf.fromJson(schema, json);
  const input = protobuf.toBinary(schema, message);
  const [parse, validate] = `${execFileSync(program, [set, name], { input })}`.split(" ").map(Number);
  const validator = createValidator({ registry });
  const baseline = nanosecondsOf(() => {
    if (validator.validate(schema, message).kind != "valid") throw new Error(`${name} is not valid`);
  });
  console.log(`| ${title} | ${shown(parse)} | ${shown(validate)} | ${(validate / parse).toFixed(2)} | ${shown(baseline)} |`);
}
