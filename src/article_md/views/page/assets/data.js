// The page's rows, and what the other scripts share. Outside text enters only as text nodes.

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

async function readData() {
  const text = byId("data").textContent;
  if (text.startsWith("{")) return JSON.parse(text);
  const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

const data = await readData();
const advice = new Map(Object.entries(data.advice));
const meanings = new Map(Object.entries(data.meanings));
const rows = data.columns.path.map((_, index) => {
  const row = {};
  for (const [name, values] of Object.entries(data.columns)) row[name] = values[index];
  row.code = row.codes.split(" ").filter(Boolean);
  row.name = row.title || row.path.split("/").pop() || "An entry with no path";
  row.time = row.since && new Date(row.since / 1000).toISOString().slice(0, 16).replace("T", " ");
  row.words = folded([row.title, row.path, row.url, row.site, row.codes, row.cause].join(" "));
  return row;
});

const controls = byId("filters").elements;

