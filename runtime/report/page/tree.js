/** The first values of a message, on one line. */
function preview(node, maxLength = 140) {
  const unwrapped = node.unwrapped;
  if (!unwrapped.children) return unwrapped.value;
  let text = "";
  for (const child of unwrapped.children) {
    if (text.length >= maxLength) return `{ ${text}\u2026 }`;
    if (child.kind.shape === "end") continue;
    const label = child.kind.isList ? child.kind.name : child.label;
    const rest = preview(child, maxLength - text.length - label.length - 3);
    text += `${label}${child.unwrapped.children ? "" : ":"} ${rest} `;
  }
  return text ? `{ ${text}}` : "{}";
}

class TreeView {
  constructor(box, select) {
    this.box = box;
    this.visible = [];
    this.matches = new Set();
    this.rows = new Rows(box, (index) => this.makeRow(index));

    const toggle = (node, open = !node.open) => {
      node.open = open;
      this.list();
      select(node);
    };
    const step = (count) => () => {
      const index = this.visible.indexOf(this.selected) + count();
      select(this.visible[clamp(index, 0, this.visible.length - 1)]);
    };
    // Rows are replaced when the selection moves, so a click could lose its target.
    box.addEventListener("mousedown", (event) => {
      const node = event.target.closest(".row")?.node;
      if (!node || event.button !== 0) return;
      event.preventDefault();
      box.focus({ preventScroll: true });
      if (event.target.matches(".twist") || event.detail === 2) toggle(node); else select(node);
    });
    onKeys(box, {
      ArrowDown: step(() => 1),
      ArrowUp: step(() => -1),
      PageDown: step(() => this.rows.page),
      PageUp: step(() => -this.rows.page),
      Home: step(() => -Infinity),
      End: step(() => Infinity),
      Enter: () => toggle(this.selected),
      " ": () => toggle(this.selected),
      ArrowRight: () => {
        const node = this.selected;
        if (node.isBranch && node.open) select(node.children[0]); else toggle(node, true);
      },
      ArrowLeft: () => {
        const node = this.selected;
        if (node.isBranch && node.open) toggle(node); else if (node.depth > 0) select(node.parent);
      },
      "*": () => {
        for (const pending = [this.selected]; pending.length > 0;) {
          const node = pending.pop();
          node.open = true;
          node.children?.forEach((child) => pending.push(child));
        }
        toggle(this.selected, true);
      },
    });
  }

  list() {
    this.visible = [];
    const add = (node) => {
      this.visible.push(node);
      if (node.open) node.children?.forEach(add);
    };
    root.children.forEach(add);
  }

  show(node) {
    this.selected = node;
    const closed = node.ancestry.slice(0, -1).filter((above) => !above.open);
    for (const above of closed) above.open = true;
    if (closed.length > 0 || this.visible.length === 0) this.list();
    this.rows.show(this.visible.length, this.visible.indexOf(node));
  }

  makeRow(index) {
    const node = this.visible[index];
    const row = element("div", this.matches.has(node) ? "row match" : "row");
    row.node = node;
    row.id = `row-${index}`;
    row.style.paddingLeft = `min(${8 + 14 * node.depth}px, 50%)`;
    setAttributes(row, {
      role: "treeitem",
      "aria-level": node.depth + 1,
      "aria-posinset": node.position,
      "aria-setsize": node.parent.children.length,
      "aria-selected": node === this.selected,
    });
    if (node.isBranch) row.setAttribute("aria-expanded", node.open);
    if (node === this.selected) this.box.setAttribute("aria-activedescendant", row.id);

    const [style, content] = node.fault ? ["fault", `${node.fault} ${node.value}`]
      : node.isBranch && node.open ? ["preview", node.kind.type]
        : node.children ? ["preview", preview(node)]
          : node.value ? [node.kind.shape, node.value] : ["preview", node.kind.note];
    const share = element("span", "share");
    share.style.setProperty("--share", `${100 * node.size / (node.parent.size || 1)}%`);
    share.title = `${shareText(node.size, node.parent.size)} of its parent`;
    row.append(
      element("span", "twist"),
      element("span", "label", node.label),
      element("span", `content ${style}`, content),
      node.kind.guessed ? element("span", "guess", `${node.kind.type}?`) : "",
      element("span", "size", sizeText(node.size)),
      share);
    return row;
  }
}
