/** Returns the function that overrides the system's choice. */
function startTheme() {
  const page = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const apply = (dark) => {
    page.classList.toggle("dark", dark);
    byId("theme").textContent = dark ? "Light" : "Dark";
  };
  const setDark = (dark) => {
    page.dataset.chosenTheme = dark ? "dark" : "light";
    apply(dark);
  };
  system.addEventListener("change", () => apply(system.matches));
  byId("theme").addEventListener("click", () => setDark(!page.matches(".dark")));
  apply(system.matches);
  return setDark;
}

/** In a narrow window the views scroll, and the one that has the keyboard must be in sight. */
function followKeyboard() {
  const reveal = ({ target }) => target.closest("section")?.scrollIntoView({ block: "nearest" });
  for (const type of ["keydown", "keyup"]) document.querySelector("main").addEventListener(type, reveal);
}

function start() {
  const records = root.children;
  const setDark = startTheme();
  document.title = byId("title").textContent = data.title || "dynmsg report";
  byId("summary").textContent = [
    records[0]?.kind.type,
    records.length !== 1 && counted(records.length, "record"),
    counted(root.size, "byte"),
  ].filter(Boolean).join(" \u00b7 ");
  for (const note of data.notes) byId("notes").append(element("li", "", note));
  if (records.length === 0) return;
  byId("record").hidden = records.length === 1 && records[0].label === data.title;

  const select = (node) => {
    tree.show(node.row);
    hex.show(node);
    treemap.show(node.row);
    searchBox.show(node);
    showDetails(node);
  };
  const tree = new TreeView(byId("tree"), select);
  const hex = new HexView(byId("hex"), select);
  const treemap = new TreemapView(byId("treemap"), select);
  const searchBox = new SearchBox(tree, treemap, select);
  showFaults(select);
  followKeyboard();
  records[0].open = true;
  select(records[0]);
  keepPlace({ tree, treemap, searchBox, select, setDark });
  tree.box.focus({ preventScroll: true });
}

start();
