const hexText = (number, digits) => number.toString(16).padStart(digits, "0");

/** The bytes of the selected node's record. */
class HexView {
  static width = 16;

  constructor(box, select) {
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
      ArrowDown: step(() => HexView.width),
      ArrowUp: step(() => -HexView.width),
      PageDown: step(() => HexView.width * this.rows.page),
      PageUp: step(() => -HexView.width * this.rows.page),
      Home: step(() => -Infinity),
      End: step(() => Infinity),
    });
  }

  show(node) {
    if (node.record !== this.selected?.record) this.byteAt = bytesOf(node.record);
    this.selected = node;
    this.cursor = this.wanted ?? node.offset;
    this.wanted = undefined;
    const record = root.children.length > 1 ? ` of ${node.record.label}` : "";
    byId("cursor").textContent = `offset ${this.cursor} (0x${hexText(this.cursor, 1)})${record}`;
    this.rows.show(Math.ceil(node.record.size / HexView.width),
      Math.floor(this.cursor / HexView.width));
  }

  makeRow(index) {
    const node = this.selected;
    const start = index * HexView.width;
    const digits = element("span", "digits");
    const characters = element("span", "characters");
    for (let offset = start; offset < start + HexView.width; ++offset) {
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
