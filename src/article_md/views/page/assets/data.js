// What the other scripts share. Outside text enters only as text nodes.

const byId = (id) => document.getElementById(id);
const number = (count) => count.toLocaleString("en");
const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const onClick = (id, action) => byId(id).addEventListener("click", action);
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

function tally(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

// Each name is set apart, so that right-to-left ones keep their places.
function pathParts(path) {
  return path
    .split(/([/.])/)
    .map((name) => (/[^ -~]/.test(name) ? element("bdi", {}, name) : name));
}

// A page that is served over plain HTTP has no clipboard. There the text is shown and selected.
async function copy(textarea) {
  try {
    await navigator.clipboard.writeText(textarea.value);
    return true;
  } catch {
    Object.assign(textarea, { hidden: false }).select();
    return false;
  }
}

// They are stored by column, as JSON that may be gzipped.
async function readRows(id) {
  let stored = byId(id).textContent;
  if (!stored.startsWith("{")) {
    const bytes = Uint8Array.from(atob(stored), (character) => character.charCodeAt(0));
    stored = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  }
  const columns = Object.entries(await new Response(stored).json());
  const rowAt = (index) =>
    Object.fromEntries(columns.map(([name, values]) => [name, values[index]]));
  return columns[0]?.[1].map((_, index) => rowAt(index)) ?? [];
}

const facts = JSON.parse(byId("facts").textContent);
