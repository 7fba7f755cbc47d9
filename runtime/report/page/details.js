// The footer, and the line about faults at the top.

const faultText = (node) => node.kind.hint ? `${node.fault}; ${node.kind.hint}` : node.fault;

function showFooter(record, path, facts, value, isFault) {
  // A record's own row has its name where a path would be.
  byId("record").textContent = path === undefined ? "" : record.label;
  byId("path").textContent = path ?? record.label;
  byId("facts").textContent = facts.filter(Boolean).join(" \u00b7 ");
  byId("value").textContent = value;
  byId("value").className = isFault ? "fault" : "";
  byId("details").scrollTop = 0;
}

function showDetails(node) {
  const { type, number, note, guessed } = node.kind;
  const facts = [
    number && `field ${number}`,
    guessed ? `${type} (a guess)` : type,
    `${counted(node.size, "byte")} at offset ${node.offset}`,
    `${shareText(node.size, node.record.size)} of the record`,
    note,
  ];
  const value = node.fault ? faultText(node) : node.children ? preview(node, 300) : node.value;
  showFooter(node.record, node.depth > 0 ? node.path || node.label : undefined, facts, value, node.fault);
}

/** For a tile of all records whose field the current record lacks. */
function showAbsence(record, group, select) {
  showFooter(record, group.path, [`${counted(group.nodes.length, "occurrence")} in other records`],
    "Not in this record. ");
  const button = element("button", "link", `Go to the largest, in ${group.largest.record.label}`);
  button.addEventListener("click", () => select(group.largest));
  byId("value").append(button);
}

/** A cut also shortens every message around it. Only the innermost field counts as the fault. */
function distinctFaults() {
  const endOf = (node) => node.offset + node.size;
  const faults = nodes.filter((node) => node.fault);
  const around = new Set();
  for (const cut of faults.filter((node) => node.kind.isCut)) {
    for (let outer = cut.parent; outer.depth > 0 && endOf(outer) === endOf(cut); outer = outer.parent) {
      if (outer.kind.isCut) around.add(outer);
    }
  }
  return faults.filter((node) => !around.has(node));
}

function showFaults(select) {
  const faults = distinctFaults();
  if (faults.length === 0) return;
  const button = element("button", "link fault", `Damaged: go to ${counted(faults.length, "fault")}`);
  let visits = 0;
  button.addEventListener("click", () => select(faults[visits++ % faults.length]));
  const [first] = faults;
  const place = [root.children.length > 1 && first.record.label, `byte ${first.offset}`];
  const item = element("li", "", `. ${faults.length > 1 ? "The first" : "It"} is at `
    + `${place.filter(Boolean).join(", ")}: ${faultText(first)}`);
  item.prepend(button);
  byId("notes").prepend(item);
}
