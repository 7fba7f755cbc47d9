// Writes schema.binpb and files of tests for cel_runner into a folder.
//
// usage: node write_cases.js FOLDER conformance
//        node write_cases.js FOLDER random [COUNT [SEED]]
"use strict";

const fs = require("node:fs");
const { create, createRegistry, fromJson, toBinary } = require("@bufbuild/protobuf");
const { FileDescriptorSetSchema } = require("@bufbuild/protobuf/wkt");
const simple = require("@bufbuild/cel-spec/cel/expr/conformance/test/simple_pb.js");
const { getTestRegistry } = require("@bufbuild/cel-spec/testdata/registry.js");
const { getConformanceSuite } = require("@bufbuild/cel-spec/testdata/tests.js");

// The optional extensions that dynmsg lacks, and a suite that has no tests.
const SUITES_LEFT_OUT = ["block_ext", "encoders_ext", "math_ext", "optionals", "unknowns"];
const needsOptionals = (test) => /\boptional\.(of|none)\(/.test(test.expr);

const [folder, mode, count = "3000", seed = "1"] = process.argv.slice(2);
const registry = createRegistry(getTestRegistry());

function writeSchema() {
  const files = new Map();
  const add = (file) => {
    file.dependencies.forEach(add);
    files.set(file.name, file.proto);
  };
  for (const type of [simple.SimpleTestFileSchema, ...registry]) add(type.file);
  const set = create(FileDescriptorSetSchema, { file: [...files.values()] });
  fs.writeFileSync(`${folder}/schema.binpb`, toBinary(FileDescriptorSetSchema, set));
}

function writeTests(name, section) {
  const file = create(simple.SimpleTestFileSchema, { name, section });
  fs.writeFileSync(`${folder}/${name}.cases`, toBinary(simple.SimpleTestFileSchema, file));
}

writeSchema();
if (mode === "conformance") {
  for (const suite of getConformanceSuite().suites) {
    if (SUITES_LEFT_OUT.includes(suite.name)) continue;
    const sections = suite.suites.map(({ name, tests }) => ({
      name,
      test: tests.map((test) => test.original).filter((test) => !needsOptionals(test)),
    }));
    writeTests(suite.name, sections);
  }
} else {
  const { randomTests } = require("./random_cases.js");
  const test = randomTests(registry, Number(count), Number(seed)).map((json) =>
    fromJson(simple.SimpleTestSchema, json, { registry }),
  );
  writeTests("random", [{ name: `seed ${seed}`, test }]);
}
