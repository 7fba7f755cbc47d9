const byId = (id) => document.getElementById(id);

/** Data enters the page only through `textContent` and attributes, so it stays text. */
function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function setAttributes(target, attributes) {
  for (const [name, value] of Object.entries(attributes)) target.setAttribute(name, value);
}

/** Runs the handler that `keys` has for an event's key, in place of what the browser would do. */
function onKeys(target, keys) {
  target.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey || !Object.hasOwn(keys, event.key)) return;
    event.preventDefault();
    keys[event.key](event);
  });
}

const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/** A scrolling list of any length, of which only the rows in view exist. */
class Rows {
  static height = 20;
  // Browsers limit the height of an element, so a longer list scrolls faster.
  static tallest = 8e6;

  constructor(box, makeRow) {
    this.box = box;
    this.makeRow = makeRow;
    this.count = 0;
    this.first = 0;
    this.spacer = box.appendChild(element("div", ""));
    this.window = this.spacer.appendChild(element("div", "window"));
    box.addEventListener("scroll", () => {
      if (box.scrollTop === this.scrollTop) return;
      this.scrollTop = box.scrollTop;
      this.first = Math.round(box.scrollTop / (this.range || 1) * this.lastFirst);
      this.draw();
    });
    new ResizeObserver(() => this.show(this.count)).observe(box);
  }

  get page() { return Math.max(1, Math.floor(this.box.clientHeight / Rows.height)); }
  get lastFirst() { return Math.max(0, this.count - this.page); }
  get range() { return Math.min(this.lastFirst * Rows.height, Rows.tallest); }

  /** Draws `count` rows, with the one at `index` in view if that is given. */
  show(count, index) {
    this.count = count;
    if (index < this.first - 1 || index > this.first + this.page) {
      this.first = index - Math.floor(this.page / 3);
    } else if (index !== undefined) {
      this.first = clamp(this.first, index - this.page + 1, index);
    }
    this.first = clamp(this.first, 0, this.lastFirst);
    this.window.style.height = `${this.box.clientHeight}px`;
    this.spacer.style.height = `${this.box.clientHeight + this.range}px`;
    this.box.scrollTop = this.first / (this.lastFirst || 1) * this.range;
    this.scrollTop = this.box.scrollTop;
    this.draw();
  }

  draw() {
    const length = Math.min(this.page + 1, this.count - this.first);
    this.window.replaceChildren(...Array.from({ length }, (_, at) => this.makeRow(this.first + at)));
  }
}
