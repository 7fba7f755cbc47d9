// Runs each line of standard input as a query in ClickHouse, and prints the processor seconds that
// it took. Starting the engine is not counted.
//
// usage: node clickhouse.cjs NODE_MODULES

const { Session } = require(`${process.argv[2]}/chdb`);
const session = new Session();

const lines = require("node:readline").createInterface({ input: process.stdin });
lines.on("line", (query) => {
  const before = process.cpuUsage();
  session.query(query);
  const { user, system } = process.cpuUsage(before);
  console.log((user + system) / 1e6);
});
lines.on("close", () => session.cleanup());
