// The numbers of a packed list have no rows, so a search decodes the one that it asks for.

function floatText(number, round = (exact) => exact) {
  if (!Number.isFinite(number)) return Number.isNaN(number) ? "nan" : number < 0 ? "-inf" : "inf";
  if (Object.is(number, -0)) return "-0";
  let digits = 1;
  while (round(Number(number.toPrecision(digits))) !== number) ++digits;
  return String(Number(number.toPrecision(digits)));
}

const zigzag = (bits) => (bits >> 1n) ^ -(bits & 1n);
/** For each type: its width in bytes, or 0 for a varint, and the text for its bits. */
const numberTypes = {
  int32: [0, (bits) => BigInt.asIntN(32, bits)],
  int64: [0, (bits) => BigInt.asIntN(64, bits)],
  varint: [0, (bits) => BigInt.asIntN(64, bits)],
  uint32: [0, (bits) => BigInt.asUintN(32, bits)],
  uint64: [0, (bits) => BigInt.asUintN(64, bits)],
  sint32: [0, (bits) => zigzag(BigInt.asUintN(32, bits))],
  sint64: [0, (bits) => zigzag(BigInt.asUintN(64, bits))],
  bool: [0, (bits) => bits !== 0n],
  fixed32: [4, (bits) => bits],
  fixed64: [8, (bits) => bits],
  sfixed32: [4, (bits) => BigInt.asIntN(32, bits)],
  sfixed64: [8, (bits) => BigInt.asIntN(64, bits)],
  float: [4, (bits) => floatText(new Float32Array(Uint32Array.of(Number(bits)).buffer)[0], Math.fround)],
  double: [8, (bits) => floatText(new Float64Array(BigUint64Array.of(bits).buffer)[0])],
};

/** The list elements in one packed field. `isWhole` is false if the page lacks some of its bytes. */
class PackedRun {
  constructor(node) {
    this.node = node;
    this.type = node.kind.type.replace(/^packed /, "");
    const { enumeration } = node.kind;
    [this.width, this.toText] = numberTypes[enumeration ? "int32" : this.type];
    this.byteAt = bytesOf(node.record);
    this.offsets = [];
    this.isWhole = true;
    const end = node.offset + node.size;
    for (let offset = node.offset + node.head, size; offset < end; offset += size) {
      size = this.sizeAt(offset);
      if (offset + size > end) break;
      this.isWhole = !Number.isNaN(this.byteAt(offset + size - 1));
      if (!this.isWhole) break;
      // Parsing moves a value that a closed enum lacks out of the list.
      if (!enumeration?.closed || this.numberAt(offset) in enumeration.names) this.offsets.push(offset);
    }
  }

  sizeAt(offset) {
    let size = this.width || 1;
    while (this.width === 0 && this.byteAt(offset + size - 1) >= 128) ++size;
    return size;
  }

  numberAt(offset) {
    const [shift, mask] = this.width === 0 ? [7n, 127] : [8n, 255];
    let bits = 0n;
    for (let at = offset + Math.min(this.sizeAt(offset), 10) - 1; at >= offset; --at) {
      bits = bits << shift | BigInt(this.byteAt(at) & mask);
    }
    return String(this.toText(bits));
  }

  /** A node for its number at `position`, which is element `index` of the list. */
  element(position, index) {
    const offset = this.offsets[position];
    const number = this.numberAt(offset);
    return Object.create(this.node, Object.getOwnPropertyDescriptors({
      row: this.node,
      kind: { ...this.node.kind, type: this.type },
      path: `${this.node.path}[${index}]`,
      offset,
      size: this.sizeAt(offset),
      head: 0,
      value: this.node.kind.enumeration?.names[number] ?? number,
      fault: "",
    }));
  }
}
