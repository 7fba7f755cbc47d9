/** What two spellings of a text have in common, whatever their case, accents' form and spacing. */
const folded = (text) => text.normalize().toLowerCase().replace(/\s+/g, " ");

/** For a query that starts with `FILE:7` or `record 7`: those records, and the path after it. */
function addressIn(query) {
  const [, file, number, path] = /^(?:record |(.+?):)(\d+)(?:$|[\s,:]+|(?=\.))(.*)/.exec(query) ?? [];
  if (number === undefined) return null;
  const name = file === "-" ? "standard input" : file?.split("/").at(-1);
  const labels = [`${name}:${number}`];
  if (name === undefined || name === data.title) labels.push(`record ${number}`);
  if (number === "1") labels.push(name);
  const records = root.children.filter((record) => labels.includes(record.step));
  return records.length > 0 ? { records, path: path || "." } : null;
}

let searchableTexts;

/**
 * `all` matches in the order of the bytes, and the set of those that the query is the path of.
 * `isAboutField` says that the query names a field, rather than a value or a record.
 */
function search(query) {
  if (!query) return { all: [], exact: new Set() };
  const address = addressIn(query);
  const steps = parsePath(address?.path ?? query);
  const records = steps ? address?.records ?? root.children : [];
  const exact = new Set(records.flatMap((record) => follow(record, steps)));
  if (address && exact.size > 0) return { all: [...exact], exact };

  searchableTexts ??= data.texts.map((text) => (
    folded(text) + (text.includes("\\") ? `\n${folded(unescaped(text))}` : "")));
  const wanted = folded(query);
  const hits = new Set(data.texts.filter((_, at) => searchableTexts[at].includes(wanted)));
  const all = new Set(exact);
  let isAboutField = exact.size > 0 && !/^\d+$/.test(query);
  for (const node of nodes) {
    const isKey = node.parent.kind.shape === "entry" && node.kind.number === 1;
    const isNamed = hits.has(node.step);
    if (isNamed || (hits.has(node.value) && !isKey) || hits.has(node.fault)) all.add(node);
    isAboutField ||= isNamed && node.depth > 0 && node.kind.name !== "";
  }
  return { all: [...all].sort((left, right) => left.index - right.index), exact, isAboutField };
}

class SearchBox {
  constructor(tree, treemap, select) {
    Object.assign(this, { tree, treemap, select, input: byId("query"), matches: [], current: -1 });
    this.input.addEventListener("input", () => this.jump());
    byId("next").addEventListener("click", () => this.step(1));
    byId("previous").addEventListener("click", () => this.step(-1));
    onKeys(this.input, {
      Enter: (event) => this.step(event.shiftKey ? -1 : 1),
      Escape: () => tree.box.focus(),
    });
    this.input.addEventListener("blur", () => { this.typing = undefined; });
    document.addEventListener("keydown", (event) => {
      if (event.key !== "/" || event.target === this.input) return;
      event.preventDefault();
      this.input.focus();
      this.input.select();
    });
  }

  find() {
    const found = search(this.input.value.trim());
    this.matches = found.all;
    this.tree.matches = new Set(found.all.map((match) => match.row));
    return found;
  }

  /** Goes to the best match for what has been typed so far. */
  jump() {
    // What the last keystroke selected, opened and zoomed was only on the way to this query.
    const { start = this.selected, zoomed = this.treemap.zoomed } = this.typing ?? {};
    if (zoomed !== this.treemap.zoomed) this.treemap.zoom(zoomed);
    for (const node of this.typing?.opened ?? []) node.open = false;
    this.tree.list();

    const { all, exact, isAboutField } = this.find();
    const here = all.filter((match) => match.record === start.record);
    // Another record's field could be mistaken for this one's, so going there takes Enter.
    const elsewhere = isAboutField ? undefined : all.find((match) => match.index > start.index) ?? all[0];
    const match = here.find((node) => exact.has(node)) ?? here[0] ?? elsewhere ?? start;
    const opened = match.ancestry.slice(0, -1).filter((node) => !node.open);
    this.select(match);
    this.typing = { start, zoomed, opened };
  }

  /** Goes to the match after the selection, or before it. */
  step(count) {
    const { matches, selected } = this;
    if (matches.length === 0) return;
    const after = matches.findIndex((match) => match.index > selected.index);
    const next = this.current >= 0 ? this.current + count
      : (after < 0 ? matches.length : after) + Math.min(count, 0);
    this.select(matches[(next + matches.length) % matches.length]);
  }

  show(node) {
    const { matches } = this;
    this.selected = node;
    this.typing = undefined;
    this.current = matches.indexOf(node);
    byId("previous").disabled = byId("next").disabled = matches.length === 0;
    byId("found").value = this.current >= 0 ? `${this.current + 1} of ${matches.length}`
      : matches.some((match) => match.record === node.record) ? `${matches.length} found`
        : matches.length > 0 ? `none in ${node.record.label}, ${matches.length} elsewhere`
          : this.input.value.trim() ? "no match" : "";
  }
}
