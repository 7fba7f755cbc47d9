// A gRPC server for desk.proto. It prints its port, and then a line for each event of note.
// Its argument is JSON: {reflection: ["v1", "v1alpha"], tls: FOLDER, clientCertificate, token}.

const fs = require("fs");
const path = require("path");
const grpc = require("@grpc/grpc-js");
const loader = require("@grpc/proto-loader");
const { ReflectionService } = require("@grpc/reflection");

const options = JSON.parse(process.argv[2]);
const definition = loader.loadSync("desk.proto", {
  includeDirs: [__dirname, path.join(__dirname, "../../../tools/samples")],
});

const field = (number, content) => {
  const bytes = Buffer.from(content);
  const size = bytes.length;
  const length = size < 128 ? [size] : [(size & 127) | 128, size >> 7];
  return Buffer.concat([Buffer.from([(number << 3) | 2, ...length]), bytes]);
};
const detail = (type, bytes) =>
  field(3, Buffer.concat([field(1, `type.googleapis.com/${type}`), field(2, bytes)]));

function notFound(title) {
  const metadata = new grpc.Metadata();
  const violation = Buffer.concat([field(1, "title"), field(2, "not in the catalogue")]);
  const details = [detail("google.rpc.BadRequest", field(1, violation))];
  if (title === "Lent") {
    details.push(detail("library.Loan", field(1, "Ann")), detail("other.Note", field(7, "a b")));
  }
  const message = `no book “${title}”`;
  const status = [Buffer.from([8, grpc.status.NOT_FOUND]), field(2, message), ...details];
  metadata.set("grpc-status-details-bin", Buffer.concat(status));
  return { code: grpc.status.NOT_FOUND, details: message, metadata };
}

const desk = {
  Find({ request: { title } }, reply) {
    console.log(`find ${title}`);
    if (title === "Busy") return reply({ code: grpc.status.UNAVAILABLE, details: "busy" });
    if (title !== "Emma") return reply(notFound(title));
    reply(null, { title, authors: ["Jane Austen"], year: 1815, genre: 1, copies: { north: 2 } });
  },
  List(call) {
    for (const book of call.request.books ?? []) call.write(book);
    if (call.request.name !== "broken") return call.end();
    call.emit("error", { code: grpc.status.DATA_LOSS, details: "the shelf fell" });
  },
  Collect(call, reply) {
    const books = [];
    call.on("data", (book) => books.push(book));
    call.on("end", () => reply(null, { books, checked: { seconds: 86400 } }));
  },
  Echo(call) {
    call.on("data", (book) => call.write(book));
    call.on("end", () => call.end());
  },
  Headers(call, reply) {
    const authors = Object.entries(call.metadata.toJSON()).flatMap(([name, values]) =>
      values.map((value) => `${name}=${value}`),
    );
    const seconds = Math.ceil((call.getDeadline() - Date.now()) / 1000);
    reply(null, { authors, year: Number.isFinite(seconds) ? seconds : -1 });
  },
};

function requireToken(_method, call) {
  const onReceiveMetadata = (metadata, next) => {
    const [given] = metadata.get("authorization");
    if (given === `Bearer ${options.token}`) return next(metadata);
    const details = `${given?.split(" ")[1]} is no token`;
    call.sendStatus({ code: grpc.status.UNAUTHENTICATED, details });
  };
  return new grpc.ServerInterceptingCall(call, { start: (next) => next({ onReceiveMetadata }) });
}

function credentials() {
  if (!options.tls) return grpc.ServerCredentials.createInsecure();
  const read = (name) => fs.readFileSync(path.join(options.tls, name));
  const pair = { private_key: read("server.key"), cert_chain: read("server.pem") };
  return grpc.ServerCredentials.createSsl(read("client.pem"), [pair], !!options.clientCertificate);
}

const server = new grpc.Server({
  interceptors: options.token ? [requireToken] : [],
  "grpc.max_receive_message_length": -1,
});
server.addService(definition["library.Desk"], desk);
new ReflectionService(definition).addToServer({
  addService(service, methods) {
    const version = service.ServerReflectionInfo.path.split(".")[2];
    if ((options.reflection ?? ["v1", "v1alpha"]).includes(version)) {
      server.addService(service, methods);
    }
  },
});
server.bindAsync("127.0.0.1:0", credentials(), (error, port) => {
  if (error) throw error;
  console.log(port);
});
process.stdin.on("end", () => process.exit()).resume();
