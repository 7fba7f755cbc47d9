/** Keeps the selection, the open rows, the search, the zoom and the theme over a reload. */
function keepPlace({ tree, treemap, searchBox, select, setDark }) {
  const key = `dynmsg report ${location.pathname}`;
  // The file may have been written again since.
  const dataVersion = `${byId("data").textContent.length} ${nodes.length} ${root.size}`;
  const withStorage = (use) => {
    try {
      return use(sessionStorage);
    } catch {
      return null;  // The browser may refuse storage, and the page works without.
    }
  };

  addEventListener("pagehide", () => withStorage((storage) => storage.setItem(key, JSON.stringify({
    dataVersion,
    selected: tree.selected.index,
    open: nodes.filter((node) => node.open && node.isBranch).map((node) => node.index),
    query: searchBox.input.value,
    merges: byId("merge").checked,
    zoom: treemap.zoomed.depth,
    theme: document.documentElement.dataset.chosenTheme,
  }))));

  if (performance.getEntriesByType("navigation")[0]?.type === "navigate") return;
  const place = withStorage((storage) => JSON.parse(storage.getItem(key)));
  if (place?.dataVersion !== dataVersion) return;
  const open = new Set(place.open);
  for (const node of nodes) node.open = open.has(node.index);
  tree.list();
  searchBox.input.value = place.query;
  searchBox.find();
  byId("merge").checked = place.merges;
  treemap.regroup();
  treemap.zoom(treemap.top.groupsAround(nodes[place.selected])[place.zoom - 1] ?? treemap.home);
  if (place.theme) setDark(place.theme === "dark");
  select(nodes[place.selected]);
}
