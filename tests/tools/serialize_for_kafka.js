// Prints in hex what Confluent's serializer makes of each [type, JSON] in the list on standard
// input, and then the same with a GUID for the id.
//
// usage: node serialize_for_kafka.js NODE_MODULES DESCRIPTOR_SET GUID [FILE_FOR_WHAT_IT_REGISTERED]

const fs = require("node:fs");
const [modules, set, guid, registered] = process.argv.slice(2);
const load = require("node:module").createRequire(`${modules}/`);
const { createFileRegistry, fromBinary, fromJson } = load("@bufbuild/protobuf");
const { FileDescriptorSetSchema } = load("@bufbuild/protobuf/wkt");
// The package's index would also load the clients of three clouds.
const { MockClient } = load("@confluentinc/schemaregistry/dist/mock-schemaregistry-client");
const { ProtobufSerializer } = load("@confluentinc/schemaregistry/dist/serde/protobuf");
const { SchemaId, SerdeType } = load("@confluentinc/schemaregistry/dist/serde/serde");

async function main() {
  const types = createFileRegistry(fromBinary(FileDescriptorSetSchema, fs.readFileSync(set)));
  const client = new MockClient({ baseURLs: [] });
  const serializer = new ProtobufSerializer(client, SerdeType.VALUE, {
    autoRegisterSchemas: true,
    subjectNameStrategyType: "TOPIC",
    registry: types,
  });
  for (const [type, json] of JSON.parse(fs.readFileSync(0, "utf8"))) {
    const payload = await serializer.serialize("trips", fromJson(types.getMessage(type), json));
    const id = new SchemaId("PROTOBUF");
    const message = payload.subarray(id.fromBytes(payload));
    id.guid = guid;
    console.log(payload.toString("hex"), Buffer.concat([id.guidToBytes(), message]).toString("hex"));
  }
  if (!registered) return;
  const subjects = await client.getAllSubjects();
  const schemas = subjects.map((name) => client.getLatestSchemaMetadata(name));
  fs.writeFileSync(registered, JSON.stringify(await Promise.all(schemas)));
}

main();
