// Paths as `dynmsg get` reads them, followed through the nodes. Fields may also go by number.

/** Text with the text format's escapes undone. Escaped bytes are read as UTF-8. */
function unescaped(text) {
  const letters = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };
  const escape = /((?:\\[0-7]{1,3}|\\x[\da-fA-F]{1,2})+)|\\(u[\da-fA-F]{4}|U000[\da-fA-F]{5})|\\(.)/g;
  return text.replace(escape, (_, bytes, code, letter) => {
    if (letter) return letters[letter] ?? letter;
    if (code) return String.fromCodePoint(parseInt(code.slice(1), 16));
    const toByte = (digits) => digits[0] === "x" ? parseInt(digits.slice(1), 16) : parseInt(digits, 8);
    return utf8.decode(Uint8Array.from(bytes.split("\\").slice(1), toByte));
  });
}
const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

/** The steps of a path, or null if the text is not one. */
function parsePath(text) {
  const step = /(\.\.|\.|^)(?:(\w+|\([\w.]+\))|<\.?([\w.]+)>)(?:\[\s*(\*|-?\w+|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')\s*\])?/y;
  const steps = [];
  while (text !== "." && step.lastIndex < text.length) {
    const [, dots, name, type, subscript] = step.exec(text) ?? [];
    if (dots === undefined || (type && dots !== "..")) return null;
    steps.push({ anywhere: dots === "..", name, type, subscript });
  }
  return steps;
}

const keyOf = (subscript) => /^["']/.test(subscript) ? `"${unescaped(subscript.slice(1, -1))}` : subscript;
const subscriptOf = (node) => /\[(.*)\]$/s.exec(node.step)?.[1];

/** A map's value and a MessageSet item's message have no step, so their fields count as its own. */
function fieldsOf(node) {
  return (node.children ?? []).flatMap((child) => child.step || !child.children ? child : fieldsOf(child));
}

function isNamedBy(step, node) {
  if (!node.step) return false;
  if (step.type) return !!node.unwrapped.children && `.${node.unwrapped.kind.type}`.endsWith(`.${step.type}`);
  return node.step.replace(/^\.|\[.*$/gs, "") === step.name || String(node.kind.number) === step.name;
}

/** The element of a list whose fields are `parts`, or the packed part that may have it. */
function elementOf(parts, index) {
  const numbered = parts.find((part) => subscriptOf(part) === String(index));
  if (numbered) return numbered;
  const runs = parts.map((part) => part.kind.shape === "packed" ? new PackedRun(part) : null);
  const lengths = runs.map((run) => run ? run.offsets.length : 1);
  if (index < 0) {
    if (parts.at(-1).parent.children.at(-1).kind === omittedKind) return undefined;
    if (runs.some((run) => run?.isWhole === false)) return parts.at(-1);
    index += lengths.reduce((sum, length) => sum + length, 0);
  }
  for (let at = 0, position = index; at < parts.length && position >= 0; position -= lengths[at++]) {
    if (position < lengths[at]) return runs[at]?.element(position, index) ?? parts[at];
    if (runs[at]?.isWhole === false) return parts[at];
  }
  return undefined;
}

/** The values that a subscript picks among the occurrences of one field, each as its pieces. */
function pickValues(parts, subscript) {
  const { shape, isList, name } = parts[0].kind;
  const isSingular = name && !isList && shape !== "entry";
  if (isSingular) return subscript === undefined ? [parts] : [];
  if (subscript === undefined || subscript === "*") return parts.map((part) => [part]);
  const picked = shape === "entry"
    ? parts.findLast((part) => keyOf(subscriptOf(part) ?? "") === keyOf(subscript))
    : /^-?\d+$/.test(subscript) && elementOf(parts, Number(subscript));
  return picked ? [[picked]] : [];
}

/** The nodes of a record that the steps lead to. */
function follow(record, steps) {
  // A submessage may come in several pieces, which parsing merges.
  let values = [[record]];
  for (const step of steps) {
    const next = [];
    const entered = new Set();
    const enter = (pieces) => {
      if (entered.has(pieces[0])) return;
      entered.add(pieces[0]);
      const byField = new Map();
      for (const field of pieces.flatMap(fieldsOf)) {
        if (!step.anywhere && !isNamedBy(step, field)) continue;
        const key = `${field.kind.name} ${field.kind.number}`;
        (byField.get(key) ?? byField.set(key, []).get(key)).push(field);
      }
      for (const parts of byField.values()) {
        const named = parts.filter((part) => isNamedBy(step, part));
        if (named.length > 0) for (const value of pickValues(named, step.subscript)) next.push(value);
        if (step.anywhere && parts.some((part) => part.children)) pickValues(parts).forEach(enter);
      }
    };
    values.forEach(enter);
    values = next;
  }
  return values.flat();
}
