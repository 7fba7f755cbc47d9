function startTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const apply = (dark) => {
    document.documentElement.classList.toggle("dark", dark);
    byId("theme").textContent = dark ? "Light" : "Dark";
  };
  system.addEventListener("change", () => apply(system.matches));
  byId("theme").addEventListener("click", () => apply(!document.documentElement.matches(".dark")));
  apply(system.matches);
}

function showDetails(node) {
  const { type, number, note, guessed } = node.kind;
  byId("path").textContent = node.path || node.label;
  byId("facts").textContent = [
    number && `field ${number}`,
    guessed ? `${type} (a guess)` : type,
    `${counted(node.size, "byte")} at offset ${node.offset}`,
    `${shareText(node.size, node.record.size)} of the record`,
    note,
  ].filter(Boolean).join(" \u00b7 ");
  byId("value").className = node.fault ? "fault" : "";
  byId("value").textContent = node.fault || (node.children ? preview(node, 300) : node.value);
}

function startSearch(tree, select) {
  const query = byId("query");
  let matches = [];
  let current = 0;
  let provisional;
  const step = (count) => {
    current = (current + count + matches.length) % matches.length || 0;
    byId("found").value = matches.length > 0 ? `${current + 1} of ${matches.length}`
      : query.value ? "no match" : "";
    byId("previous").disabled = byId("next").disabled = matches.length === 0;
    if (matches.length > 0) select(matches[current]);
  };
  query.addEventListener("input", () => {
    matches = search(query.value);
    current = 0;
    // What the last keystroke opened was only on the way to this query.
    if (tree.selected === provisional?.match) {
      for (const node of provisional.opened) node.open = false;
      tree.list();
    }
    const match = matches[0] ?? tree.selected;
    provisional = { match, opened: match.lineage.slice(0, -1).filter((node) => !node.open) };
    tree.matches = new Set(matches);
    step(0);
    if (matches.length === 0) select(match);
  });
  byId("next").addEventListener("click", () => step(1));
  byId("previous").addEventListener("click", () => step(-1));
  onKeys(query, { Enter: (event) => step(event.shiftKey ? -1 : 1), Escape: () => tree.box.focus() });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === query) return;
    event.preventDefault();
    query.focus();
    query.select();
  });
  step(0);
}

function showFaults(select) {
  const faults = nodes.filter((node) => node.fault);
  if (faults.length === 0) return;
  const button = element("button", "", `Damaged: go to ${counted(faults.length, "fault")}`);
  let visits = 0;
  button.addEventListener("click", () => select(faults[visits++ % faults.length]));
  byId("notes").appendChild(element("li", "")).append(button);
}

function start() {
  const records = root.children;
  startTheme();
  document.title = byId("title").textContent = data.title || "dynmsg report";
  byId("summary").textContent = [
    records[0]?.kind.type,
    records.length !== 1 && counted(records.length, "record"),
    counted(root.size, "byte"),
  ].filter(Boolean).join(" \u00b7 ");
  for (const note of data.notes) byId("notes").append(element("li", "", note));
  if (records.length === 0) return;

  const select = (node) => {
    for (const view of views) view.show(node);
    showDetails(node);
  };
  const tree = new TreeView(byId("tree"), select);
  const views = [tree, new HexView(byId("hex"), select), new TreemapView(byId("treemap"), select)];
  showFaults(select);
  startSearch(tree, select);
  records[0].open = true;
  select(records[0]);
  tree.box.focus({ preventScroll: true });
}

start();
