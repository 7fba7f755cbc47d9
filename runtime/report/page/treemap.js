/** Nodes that share one tile. Its parts are worked out when there is first room to draw them. */
class Group {
  constructor(parent, label, merges) {
    Object.assign(this, { parent, label, merges, nodes: [], size: 0 });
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
      for (const child of node.held.children ?? []) {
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

  /** The groups below this one, which must be the top, that hold the node, outermost first. */
  trailTo(node) {
    const trail = [];
    let group = this;
    for (const step of node.lineage) {
      if (step.parent.kind.shape === "entry") continue;
      group = group.parts.length > 0 && group.byKey.get(group.keyOf(step));
      if (!group) break;
      trail.push(group);
    }
    return trail;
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

    const choose = (group) => group && select(group.largest);
    const step = (count) => () => {
      const groups = [...this.tiles.keys()];
      choose(groups[clamp(groups.indexOf(this.current) + count, 0, groups.length - 1)]);
    };
    const zoomIn = () => {
      const trail = this.top.trailTo(this.selected);
      this.zoom(trail.findLast((group) => group.parts.length > 0) ?? this.zoomed);
    };
    const zoomOut = () => this.zoom(this.zoomed === this.home ? this.home : this.zoomed.parent);
    box.addEventListener("click", (event) => choose(event.target.group));
    box.addEventListener("dblclick", zoomIn);
    byId("zoom-in").addEventListener("click", zoomIn);
    byId("zoom-out").addEventListener("click", zoomOut);
    byId("merge").addEventListener("change", () => {
      this.regroup();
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
    if (this.selected) this.show(this.selected);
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
    const full = `${group.label}  ${sizeText(group.size)}`;
    const caption = width >= 6.5 * full.length + 8 ? full : group.label;
    const tile = element("div", "tile", width >= 36 && height >= 18 ? caption : "");
    const description = `${group.path}: ${counted(group.size, "byte")}, `
      + `${shareText(group.size, root.size)}, ${counted(group.nodes.length, "occurrence")}`;
    Object.assign(tile, { group, id: `tile-${this.tiles.size}`, title: description });
    setAttributes(tile, { role: "option", "aria-label": description, "aria-selected": false });
    tile.style.cssText = `left:${x}px;top:${y}px;width:${width}px;height:${height}px;`
      + `--level:${Math.min(level, 4)};--hue:${hue ?? 216};--tint:${hue === undefined ? 0.3 : 1}`;
    return tile;
  }

  show(node) {
    this.selected = node;
    this.tiles.get(this.current)?.setAttribute("aria-selected", false);
    this.current = this.top.trailTo(node).findLast((group) => this.tiles.has(group));
    const tile = this.tiles.get(this.current);
    tile?.setAttribute("aria-selected", true);
    this.box.setAttribute("aria-activedescendant", tile?.id ?? "");
  }
}
