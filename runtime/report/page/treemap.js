/** Nodes that share one tile. Its parts are worked out when there is first room to draw them. */
class Group {
  constructor(parent, label, merges) {
    Object.assign(this, { parent, label, merges, nodes: [], size: 0 });
    this.depth = parent ? parent.depth + 1 : 0;
  }

  get path() {
    const above = this.parent?.parent?.parent ? `${this.parent.path}.` : "";
    return above + this.label;
  }

  /** What tells the part that a child belongs to. */
  keyOf(child) {
    if (!this.merges) return child;
    if (child.depth === 0) return root.children.length > 1 ? "all records" : child.label;
    return child.kind.isList ? `${child.label.replace(/\[\d+\]$/, "")}[*]` : child.label;
  }

  /** The largest first. */
  get parts() {
    if (this.sorted) return this.sorted;
    this.byKey = new Map();
    for (const node of this.nodes) {
      // An entry without a value holds only its key, which gets no tile.
      if (node.unwrapped.kind.shape === "entry") continue;
      for (const child of node.unwrapped.children ?? []) {
        const key = this.keyOf(child);
        if (!this.byKey.has(key)) {
          this.byKey.set(key, new Group(this, this.merges ? key : child.label, this.merges));
        }
        this.byKey.get(key).add(child);
      }
    }
    this.sorted = [...this.byKey.values()].sort((left, right) => right.size - left.size);
    return this.sorted;
  }

  add(node) {
    this.nodes.push(node);
    this.size += node.size;
    if (!(this.largest?.size >= node.size)) this.largest = node;
  }

  largestIn(record) {
    const larger = (best, node) => node.record !== record || best?.size >= node.size ? best : node;
    return this.nodes.reduce(larger, undefined);
  }

  isWithin(group) { return this === group || (this.parent?.isWithin(group) ?? false); }

  /** The groups below this one, which must be the top, that hold the node, outermost first. */
  groupsAround(node) {
    const groups = [];
    let group = this;
    for (const step of node.ancestry) {
      if (step.parent.kind.shape === "entry") continue;
      group = group.parts.length > 0 && group.byKey.get(group.keyOf(step));
      if (!group) break;
      groups.push(group);
    }
    return groups;
  }
}

/** Rectangles of these areas, in rows that keep them close to square. */
function squarify(areas, { x, y, width, height }) {
  const boxes = [];
  for (let first = 0; first < areas.length;) {
    const side = Math.min(width, height);
    let end = first;
    let sum = 0;
    for (let best = Infinity; end < areas.length; sum += areas[end++]) {
      const square = ((sum + areas[end]) / side) ** 2;
      const worst = Math.max(areas[first] / square, square / areas[end]);
      if (worst > best) break;
      best = worst;
    }
    const depth = sum / side;
    const upright = width >= height;
    for (let along = 0; first < end; along += areas[first++] / depth) {
      const length = areas[first] / depth;
      boxes.push(upright ? { x, y: y + along, width: depth, height: length }
        : { x: x + along, y, width: length, height: depth });
    }
    if (upright) [x, width] = [x + depth, width - depth];
    else [y, height] = [y + depth, height - depth];
  }
  return boxes;
}

class TreemapView {
  static hues = [214, 152, 34, 282, 352, 184, 76, 250, 16, 318];
  static smallestArea = 24;

  constructor(box, select) {
    this.box = box;
    this.tiles = new Map();
    this.regroup();

    // A tile that stands for all records leads to its field in the current one.
    const choose = (group) => {
      if (!group) return;
      const { record } = this.selected;
      const node = group.merges ? group.largestIn(record) : group.largest;
      let nearest = node;
      for (let outer = group.parent; !nearest; outer = outer.parent) nearest = outer.largestIn(record);
      this.chosen = group;
      select(nearest);
      if (!node) showAbsence(record, group, select);
    };
    const step = (count) => () => {
      const groups = [...this.tiles.keys()];
      choose(groups[clamp(groups.indexOf(this.current) + count, 0, groups.length - 1)]);
    };
    const zoomIn = () => {
      let group = this.group;
      while (group.parts.length === 0 && group.depth > this.home.depth) group = group.parent;
      this.zoom(group);
    };
    const zoomOut = () => this.zoom(this.zoomed === this.home ? this.home : this.zoomed.parent);
    box.addEventListener("click", (event) => choose(event.target.group));
    box.addEventListener("dblclick", zoomIn);
    byId("zoom-in").addEventListener("click", zoomIn);
    byId("zoom-out").addEventListener("click", zoomOut);
    byId("merge").addEventListener("change", () => {
      this.regroup();
      this.show(this.selected);
      this.draw();
    });
    onKeys(box, {
      ArrowRight: step(1), ArrowDown: step(1), ArrowLeft: step(-1), ArrowUp: step(-1),
      Home: step(-Infinity), End: step(Infinity),
      Enter: zoomIn, "+": zoomIn, Backspace: zoomOut, Escape: zoomOut, "-": zoomOut,
    });
    new ResizeObserver(() => this.draw()).observe(box);
  }

  regroup() {
    this.top = new Group(null, "", byId("merge").checked);
    this.top.add(root);
    this.home = this.top.parts.length === 1 ? this.top.parts[0] : this.top;
    this.zoomed = this.home;
  }

  zoom(group) {
    this.zoomed = group;
    this.draw();
  }

  draw() {
    const { clientWidth: width, clientHeight: height } = this.box;
    this.tiles.clear();
    this.huesUsed = 0;
    this.place(this.zoomed, { x: 0, y: 0, width, height }, 0);
    this.box.replaceChildren(...this.tiles.values());
    byId("zoomed").textContent = this.zoomed.path;
    byId("zoom-out").disabled = this.zoomed === this.home;
    this.mark();
  }

  /** What the tiles leave free stands for tags, lengths, map keys and parts too small to draw. */
  place(group, box, level, hue) {
    const scale = box.width * box.height / group.size;
    const parts = group.parts.filter((part) => part.size * scale >= TreemapView.smallestArea);
    const boxes = squarify(parts.map((part) => part.size * scale), box);
    parts.forEach((part, at) => {
      // Colours start where the bytes first divide.
      const dominates = part.size > 0.6 * this.zoomed.size && part.parts.length > 0;
      const { hues } = TreemapView;
      const ownHue = hue ?? (dominates ? undefined : hues[this.huesUsed++ % hues.length]);
      const { x, y, width, height } = boxes[at];
      this.tiles.set(part, this.makeTile(part, boxes[at], level, ownHue));
      if (width < 44 || height < 40) return;
      const inner = { x: x + 3, y: y + 19, width: width - 6, height: height - 22 };
      this.place(part, inner, ownHue === undefined ? 0 : level + 1, ownHue);
    });
  }

  makeTile(group, { x, y, width, height }, level, hue) {
    const name = /^\d+$/.test(group.label) ? `field ${group.label}` : group.label;
    // Two numbers side by side would read as one.
    const full = /\d$/.test(name) ? `${name} (${sizeText(group.size)})` : `${name}  ${sizeText(group.size)}`;
    // The entries of a map differ only in their keys.
    const shortest = /\[(".*")\]$/s.exec(group.label)?.[1] ?? group.label;
    const caption = [full, name].find((text) => width >= 6.5 * text.length + 8) ?? shortest;
    const tile = element("div", "tile", width >= 36 && height >= 18 ? caption : "");
    const description = `${group.path}: ${counted(group.size, "byte")}, `
      + `${shareText(group.size, root.size)}, ${counted(group.nodes.length, "occurrence")}`;
    Object.assign(tile, { group, id: `tile-${this.tiles.size}`, title: description });
    setAttributes(tile, { role: "option", "aria-label": description, "aria-selected": false });
    tile.style.cssText = `left:${x}px;top:${y}px;width:${width}px;height:${height}px;`
      + `--level:${Math.min(level, 4)};--hue:${hue ?? 216};--tint:${hue === undefined ? 0.3 : 1}`;
    return tile;
  }

  /** If the node is outside a zoomed view, that moves to where the node is, and no deeper. */
  show(node) {
    this.selected = node;
    this.group = this.chosen ?? this.top.groupsAround(node).at(-1);
    this.chosen = undefined;
    if (this.group.isWithin(this.zoomed)) return this.mark();
    let around = this.group === this.home ? this.home : this.group.parent;
    while (around.depth > this.zoomed.depth) around = around.parent;
    this.zoom(around);
  }

  /** Marks the innermost tile that holds the selection. */
  mark() {
    this.tiles.get(this.current)?.setAttribute("aria-selected", false);
    this.current = this.group;
    while (this.current && !this.tiles.has(this.current)) this.current = this.current.parent;
    const tile = this.tiles.get(this.current);
    tile?.setAttribute("aria-selected", true);
    this.box.setAttribute("aria-activedescendant", tile?.id ?? "");
  }
}
