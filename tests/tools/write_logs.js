// Writes MCAP logs with the format's own writer. Standard input has a JSON list of them.
//
// usage: node write_logs.js NODE_MODULES
//
// A log has a path, options for the writer, a compression, channels and messages. A channel has a
// topic, an encoding, a type and the path of its schema. A message is [channel, log time, hex].
// Instead of messages, a log may have the path of a delimited file for its first channel.

const { execFileSync } = require("node:child_process");
const fs = require("node:fs");

function* messagesOf(log) {
  for (const [channel, time, hex] of log.messages ?? []) {
    yield [channel, BigInt(time), Buffer.from(hex, "hex")];
  }
  const bytes = log.delimited ? fs.readFileSync(log.delimited) : [];
  for (let at = 0, time = 0n; at < bytes.length; time += 1000n) {
    let size = 0;
    for (let shift = 0, more = true; more; shift += 7) {
      size |= (bytes[at] & 0x7f) << shift;
      more = bytes[at++] > 0x7f;
    }
    yield [0, time, bytes.subarray(at, (at += size))];
  }
}

async function write(McapWriter, log) {
  const file = fs.openSync(log.path, "w");
  let position = 0n;
  const writable = {
    position: () => position,
    write: async (bytes) => (position += BigInt(fs.writeSync(file, bytes))),
  };
  const compressChunk = (input) => ({
    compression: log.compression,
    compressedData: execFileSync(log.compression, ["-c"], { input, maxBuffer: Infinity }),
  });
  const writer = new McapWriter({ writable, ...log.options, ...(log.compression && { compressChunk }) });
  await writer.start({ profile: "", library: "write_logs.js" });
  const ids = [];
  for (const { topic, encoding, type, schema } of log.channels) {
    const schemaId = schema
      ? await writer.registerSchema({ name: type, encoding, data: fs.readFileSync(schema) })
      : 0;
    const channel = { topic, schemaId, messageEncoding: encoding, metadata: new Map() };
    ids.push(await writer.registerChannel(channel));
  }
  await writer.addMetadata({ name: "notes", metadata: new Map([["site", "harbour"]]) });
  for (const [channel, logTime, data] of messagesOf(log)) {
    await writer.addMessage({ channelId: ids[channel], sequence: 7, logTime, publishTime: 1n, data });
  }
  const attachment = { name: "map", mediaType: "text/plain", data: Buffer.from("north") };
  await writer.addAttachment({ ...attachment, logTime: 0n, createTime: 0n });
  await writer.end();
  fs.closeSync(file);
}

async function main() {
  const { McapWriter } = await import(`${process.argv[2]}/@mcap/core/dist/esm/index.js`);
  for (const log of JSON.parse(fs.readFileSync(0, "utf8"))) await write(McapWriter, log);
}

main();
