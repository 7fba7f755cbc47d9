const hexText = (number, digits) => number.toString(16).padStart(digits, "0");

/** The bytes of the selected node's record. */
class HexView {
  static scrollbarWidth = 16;

  constructor(box, select) {
    this.box = box;
    this.fit();
    new ResizeObserver(() => {
      const before = this.width;
      this.fit();
      if (this.width !== before) this.draw();
    }).observe(box);
    this.rows = new Rows(box, (index) => this.makeRow(index));

    const moveTo = (offset) => {
      const { record } = this.selected;
      this.wanted = clamp(offset, 0, record.size - 1);
      select(record.at(this.wanted));
    };
    const step = (count) => () => moveTo(this.cursor + count());
    box.addEventListener("mousedown", (event) => {
      if (event.target.dataset.offset === undefined || event.button !== 0) return;
      event.preventDefault();
      box.focus({ preventScroll: true });
      moveTo(Number(event.target.dataset.offset));
    });
    onKeys(box, {
      ArrowRight: step(() => 1),
      ArrowLeft: step(() => -1),
      ArrowDown: step(() => this.width),
      ArrowUp: step(() => -this.width),
      PageDown: step(() => this.width * this.rows.page),
      PageUp: step(() => -this.width * this.rows.page),
      Home: step(() => -Infinity),
      End: step(() => Infinity),
    });
  }

  /** Chooses how many bytes a row has, so that none is out of sight. */
  fit() {
    const probe = this.box.appendChild(element("div", "row"));
    const fits = (width) => {
      probe.textContent = "0".repeat(11 + 4 * width);
      return probe.offsetWidth <= this.box.offsetWidth - HexView.scrollbarWidth;
    };
    this.width = [16, 8].find(fits) ?? 4;
    probe.remove();
  }

  show(node) {
    if (node.record !== this.selected?.record) this.byteAt = bytesOf(node.record);
    this.selected = node;
    this.cursor = this.wanted ?? node.offset;
    // A field that was selected in another view comes into sight with its first few rows.
    const last = Math.min(node.offset + node.size - 1, node.offset + 2 * this.width);
    if (this.wanted === undefined && node.depth > 0) this.draw(last);
    this.wanted = undefined;
    const record = root.children.length > 1 ? ` of ${node.record.label}` : "";
    byId("cursor").textContent = `offset ${this.cursor} (0x${hexText(this.cursor, 1)})${record}`;
    this.draw();
  }

  draw(offset = this.cursor) {
    this.rows.show(Math.ceil(this.selected.record.size / this.width), Math.floor(offset / this.width));
  }

  makeRow(index) {
    const node = this.selected;
    const start = index * this.width;
    const digits = element("span", "digits");
    const characters = element("span", "characters");
    for (let offset = start; offset < start + this.width; ++offset) {
      if (offset >= node.record.size) {
        digits.append("   ");
        continue;
      }
      const byte = this.byteAt(offset);
      const inside = node.depth > 0 && offset >= node.offset && offset < node.offset + node.size;
      const classes = [
        inside && (offset < node.offset + node.head ? "head" : "body"),
        offset === this.cursor && "cursor",
        Number.isNaN(byte) && "absent",
      ].filter(Boolean).join(" ");
      const cell = (text) => {
        const span = element("span", classes, text);
        span.dataset.offset = offset;
        return span;
      };
      digits.append(cell(Number.isNaN(byte) ? "--" : hexText(byte, 2)));
      characters.append(cell(byte >= 32 && byte < 127 ? String.fromCharCode(byte) : "\u00b7"));
    }
    const row = element("div", "row");
    row.append(element("span", "address", hexText(start, 8)), digits, characters);
    return row;
  }
}
