// The data. `nodes` has eight numbers for each node, in the order of the bytes: its depth (0 for a
// record), offset, size, the size of its tag and length, an index into `kinds`, and indexes into
// `texts` for its step of the path (a record's name), its value and its fault. `bytes` has, for each
// record, the ranges that the page holds: an offset and base64.
const data = JSON.parse(document.getElementById("data").textContent);

// `enumeration` is given for a packed list of enum values: whether it is `closed`, and its `names`
// by number. `isCut` and `hint` are about the node's fault.
const kinds = data.kinds.map(([name, type, note, hint, number, shape, isList, guessed, isCut, enumeration]) => ({
  name: data.texts[name], type: data.texts[type], note: data.texts[note], hint: data.texts[hint],
  number, shape, isList, guessed, isCut, enumeration,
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

  /** The node of the tree that shows it. Only a number of a packed list has none of its own. */
  get row() { return this; }

  get isBranch() { return this.children?.length > 0; }

  get label() {
    if (this.depth === 0) return this.step;
    if (this.kind.shape === "end") return "(end of group)";
    return this.step.replace(/^\./, "") || this.kind.name || `(${this.kind.shape})`;
  }

  /** From its record down to the node itself. */
  get ancestry() {
    const ancestry = [];
    for (let node = this.row; node.depth >= 0; node = node.parent) ancestry.push(node);
    return ancestry.reverse();
  }

  get path() { return this.ancestry.slice(1).map((node) => node.step).join(""); }

  /** The value of a map's entry stands for the entry. */
  get unwrapped() {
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
for (let at = 0, last = root; at < data.nodes.length; at += 8) {
  const row = data.nodes;
  while (last.depth >= row[at]) last = last.parent;
  last = new WireNode(last, kinds[row[at + 4]], row[at + 1], row[at + 2], row[at + 3],
    data.texts[row[at + 5]], data.texts[row[at + 6]], data.texts[row[at + 7]]);
}
for (const record of root.children) root.size += record.size;

/** All in the order of the bytes, each at its `index`. */
const nodes = [];
root.children.forEach(function addToIndex(node) {
  node.index = nodes.push(node) - 1;
  if (!node.children) return;
  // A message's parts cover it, so whatever they do not cover was left out.
  const last = node.children.at(-1);
  const covered = last ? last.offset + last.size : node.offset + node.head;
  const rest = node.offset + node.size - covered;
  if (rest > 0) new WireNode(node, omittedKind, covered, rest);
  node.children.forEach(addToIndex);
});

/** A function from an offset in the record to its byte, or to NaN if the page lacks it. */
function bytesOf(record) {
  const ranges = record.ranges ??= data.bytes[record.position - 1].map(([offset, base64]) => (
    { offset, text: atob(base64) }));
  return (offset) => {
    const range = lastNotAfter(ranges, offset);
    return range ? range.text.charCodeAt(offset - range.offset) : NaN;
  };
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
