// The data. `nodes` has eight numbers for each node, in the order of the bytes: its depth (0 for a
// record), offset, size, the size of its tag and length, an index into `kinds`, and indexes into
// `texts` for its step of the path (a record's name), its value and its fault. `bytes` has, for each
// record, the stretches that the page holds: an offset and base64.
const data = JSON.parse(document.getElementById("data").textContent);

const kinds = data.kinds.map(([name, type, note, number, shape, isList, guessed]) => ({
  name: data.texts[name], type: data.texts[type], note: data.texts[note],
  number, shape, isList, guessed,
}));
const omittedKind = { name: "", type: "", note: "left out to keep the page small", shape: "omitted" };

class WireNode {
  constructor(parent, kind, offset, size, head = 0, step = "", value = "", fault = "") {
    this.parent = parent;
    this.kind = kind;
    this.offset = offset;
    this.size = size;
    this.head = head;
    this.step = step;
    this.value = value;
    this.fault = fault;
    this.depth = parent ? parent.depth + 1 : -1;
    this.record = this.depth > 0 ? parent.record : this;
    this.children = kind.shape === "message" || kind.shape === "entry" ? [] : null;
    this.position = parent ? parent.children.push(this) : 0;
    this.open = false;
  }

  get isBranch() { return this.children?.length > 0; }

  get label() {
    if (this.depth === 0) return this.step;
    if (this.kind.shape === "end") return "(end of group)";
    return this.step.replace(/^\./, "") || this.kind.name || `(${this.kind.shape})`;
  }

  /** From its record down to the node itself. */
  get lineage() {
    const lineage = [];
    for (let node = this; node.depth >= 0; node = node.parent) lineage.push(node);
    return lineage.reverse();
  }

  get path() { return this.lineage.slice(1).map((node) => node.step).join(""); }

  /** The value of a map's entry stands for the entry. */
  get held() {
    const isValue = (child) => child.kind.number === 2;
    return (this.kind.shape === "entry" && this.children.findLast(isValue)) || this;
  }

  /** The innermost node that holds the byte. */
  at(offset) {
    let node = this;
    while (node.isBranch && offset >= node.children[0].offset) {
      node = lastNotAfter(node.children, offset);
    }
    return node;
  }
}

/** Of items in ascending order of `offset`. */
function lastNotAfter(items, offset) {
  let low = 0;
  for (let high = items.length; high - low > 1;) {
    const middle = (low + high) >> 1;
    if (items[middle].offset <= offset) low = middle; else high = middle;
  }
  return items[low];
}

const root = new WireNode(null, { shape: "message" }, 0, 0);
const nodes = [];
for (let at = 0, last = root; at < data.nodes.length; at += 8) {
  const row = data.nodes;
  while (last.depth >= row[at]) last = last.parent;
  last = new WireNode(last, kinds[row[at + 4]], row[at + 1], row[at + 2], row[at + 3],
    data.texts[row[at + 5]], data.texts[row[at + 6]], data.texts[row[at + 7]]);
  nodes.push(last);
}
for (const record of root.children) root.size += record.size;
// A message's parts cover it, so whatever they do not cover was left out.
for (const node of nodes) {
  if (!node.children) continue;
  const last = node.children.at(-1);
  const covered = last ? last.offset + last.size : node.offset + node.head;
  const rest = node.offset + node.size - covered;
  if (rest > 0) new WireNode(node, omittedKind, covered, rest);
}

/** A function from an offset in the record to its byte, or to NaN if the page lacks it. */
function bytesOf(record) {
  const stretches = data.bytes[record.position - 1].map(([offset, base64]) => (
    { offset, text: atob(base64) }));
  return (offset) => {
    const stretch = lastNotAfter(stretches, offset);
    return stretch ? stretch.text.charCodeAt(offset - stretch.offset) : NaN;
  };
}

/** The nodes whose step or value contains the query, in any case, or whose path it is. */
function search(query) {
  if (!query) return [];
  const lower = query.toLowerCase();
  const hits = new Set(data.texts.filter((text) => text.toLowerCase().includes(lower)));
  const spelled = [];  // For each depth: how much of the query the path spells, or -1.
  return nodes.filter((node) => {
    const before = spelled[node.depth - 1];
    const follows = before >= 0 && query.startsWith(node.step, before);
    spelled[node.depth] = node.depth === 0 ? 0 : follows ? before + node.step.length : -1;
    const isPath = node.step !== "" && spelled[node.depth] === query.length;
    const isKey = node.parent.kind.shape === "entry" && node.kind.number === 1;
    return isPath || hits.has(node.step) || (hits.has(node.value) && !isKey) || hits.has(node.fault);
  });
}

function sizeText(bytes) {
  if (bytes < 1000) return `${bytes} B`;
  const [unit, factor] = bytes < 1e6 ? ["kB", 1e3] : bytes < 1e9 ? ["MB", 1e6] : ["GB", 1e9];
  return `${(bytes / factor).toFixed(1)} ${unit}`;
}

function shareText(part, whole) {
  const percent = whole > 0 ? 100 * part / whole : 100;
  return percent < 0.05 ? "<0.1%" : `${percent.toFixed(1)}%`;
}

function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
