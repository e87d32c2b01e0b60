// The list of files. Outside text enters the page only as text nodes.

const FIRST_ROWS = 10;
const MORE_ROWS = 100;
const MAX_PARAMETER_BYTES = 500_000; // Prefect refuses more
const ANY = "*any*"; // in a menu, where "" is the unknown site or extractor
const MENUS = ["site", "code", "extractor", "archive"];

const byId = (id) => document.getElementById(id);
const number = (count) => count.toLocaleString("en");
const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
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
const remedies = new Map(Object.entries(data.remedies));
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

const form = byId("filters");
const controls = form.elements;
const ticked = new Set();
let link = {}; // the filter of the count that led here, with what no menu can say
let expected = null; // that count, until a control changes
let order = { key: "recency", direction: -1 };
let matching = [];
let shown = FIRST_ROWS;

function isKind(kind) {
  const wanted = controls.kind.value;
  if (wanted === "attention") return kind === "failing" || kind === "doubtful";
  return wanted === "" || wanted === kind;
}

function isInView(row) {
  return isKind(row.kind) && Boolean(controls.scope.value === "now" ? row.is_now : row.outcome);
}

function fitsLink(row) {
  const same = ["outcome", "change", "status", "since"].filter((name) => name in link);
  if (same.some((name) => row[name] !== link[name])) return false;
  if (link.until && row.since > link.until) return false;
  return !link.missing || Boolean(row.missing & (1 << data.fields.indexOf(link.missing)));
}

function valuesOf(row, menu) {
  return menu === "code" ? row.code : [row[menu]];
}

function fillMenu(menu, candidates, chosen) {
  const counts = new Map(chosen === ANY ? [] : [[chosen, 0]]);
  for (const value of candidates.flatMap((row) => valuesOf(row, menu))) {
    counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  const options = [...counts.keys()].sort().map((value) => {
    const name = (menu === "archive" ? data.archives[value] : value) || `unknown ${menu}`;
    return new Option(`${name} (${number(counts.get(value))})`, value);
  });
  controls[menu].replaceChildren(new Option("All", ANY), ...options);
  controls[menu].value = chosen;
}

function filter(chosen = Object.fromEntries(MENUS.map((menu) => [menu, controls[menu].value]))) {
  const words = folded(controls.search.value).split(/\s+/);
  const found = rows.filter(
    (row) => isInView(row) && fitsLink(row) && words.every((word) => row.words.includes(word)),
  );
  const fitting = (menus) =>
    found.filter((row) =>
      menus.every((menu) => chosen[menu] === ANY || valuesOf(row, menu).includes(chosen[menu])),
    );
  for (const menu of MENUS) {
    fillMenu(menu, fitting(MENUS.filter((other) => other !== menu)), chosen[menu]);
  }
  matching = fitting(MENUS);
  shown = FIRST_ROWS;
  byId("done").textContent = "";
  byId("paths").hidden = true;
  byId("narrowed").hidden = !link.label;
  byId("narrowed").textContent = `${link.label} ✕`;
  byId("reset").hidden =
    !link.label &&
    !controls.search.value &&
    controls.kind.value === "attention" &&
    controls.scope.value === data.scope &&
    MENUS.every((menu) => chosen[menu] === ANY);
  byId("found").textContent = plural(matching.length, "file");
  showShortfall();
  draw();
}

function follow(wanted, count = null) {
  [link, expected] = [wanted, count];
  ticked.clear();
  controls.search.value = "";
  controls.kind.value = wanted.kind ?? "";
  controls.scope.value = wanted.scope ?? "now";
  filter(Object.fromEntries(MENUS.map((menu) => [menu, wanted[menu] ?? ANY])));
}

function showShortfall() {
  const totals = data.totals.filter((total) => isKind(total.kind));
  const whole = totals.reduce((sum, total) => sum + total[controls.scope.value], 0);
  const held = rows.filter(isInView).length;
  let text = "";
  if (expected > matching.length) {
    text = `This page holds ${number(matching.length)} of these ${plural(expected, "file")}.`;
  } else if (link.run && link.run !== data.run) {
    text = "Of another run, this page has only the files that have not changed since.";
  } else if (expected === null && whole > held) {
    text = `This page holds and searches ${number(held)} of ${plural(whole, "such file")}.`;
  }
  const rest = element("a", { href: "#rest" }, "How to get the rest");
  rest.addEventListener("click", () => (byId("rest").open = true));
  byId("shortfall").replaceChildren(`${text} `, rest);
  byId("shortfall").hidden = !text;
  byId("rest-run").textContent = link.run ?? data.run;
}

function explanations(row) {
  if (row.kind === "failing") return [[row.codes, row.cause, remedies.get(row.codes)]];
  const told = row.code.filter((code) => data.doubts.includes(code) || code === controls.code.value);
  return told.map((code) => [code, meanings.get(code), data.doubts.includes(code) && data.advice]);
}

function tableRow(row) {
  const tick = element("input", { type: "checkbox", checked: ticked.has(row) });
  tick.ariaLabel = `Choose ${row.name}`;
  tick.addEventListener("change", () => {
    if (!ticked.delete(row)) ticked.add(row);
    showChoice();
  });
  const isAddress = /^https?:\/\//i.test(row.url);
  const name = isAddress ? element("a", { href: row.url, target: "_blank" }, row.name) : row.name;
  const causes = explanations(row).map(([code, cause, remedy], index, all) =>
    element(
      "p",
      {},
      element("code", { className: "code" }, code),
      cause && ` ${cause}`,
      remedy && index === all.length - 1 && element("small", {}, remedy),
    ),
  );
  const status = element("span", { className: "soft" }, row.outcome ?? row.status);
  const news = { broke: "new", fixed: "fixed" }[row.change];
  const cell = (className, ...children) => element("td", { className }, ...children);
  return element(
    "tr",
    { className: row.kind },
    cell("tick", tick),
    cell("article", element("b", { dir: "auto" }, name), element("code", { className: "path" }, row.path)),
    cell("site", row.site || "unknown site", element("small", {}, row.extractor)),
    cell("cause", ...(causes.length ? causes : [status])),
    cell("since", row.time || "before this run", news && element("span", { className: `badge ${row.change}` }, news)),
  );
}

function draw() {
  const { key, direction } = order;
  const compare = key === "recency" ? (a, b) => a - b : new Intl.Collator().compare;
  matching.sort((a, b) => direction * compare(a[key], b[key]));
  for (const heading of byId("list").querySelectorAll("[data-sort]")) {
    const way = direction > 0 ? "ascending" : "descending";
    heading.ariaSort = heading.dataset.sort === key ? way : null;
  }
  byId("list").tBodies[0].replaceChildren(...matching.slice(0, shown).map(tableRow));
  byId("list").hidden = !matching.length;
  byId("nothing").hidden = matching.length > 0;
  const left = matching.length - shown;
  byId("more").hidden = left <= 0;
  byId("more").textContent = `Show ${number(Math.min(left, MORE_ROWS))} more`;
  showChoice();
}

// The ticked rows among those that match, or else all that match.
function chosenRows() {
  const some = matching.filter((row) => ticked.has(row));
  return some.length ? some : matching;
}

function showChoice() {
  const count = matching.filter((row) => ticked.has(row)).length;
  byId("all").checked = count > 0 && count === matching.length;
  byId("all").indeterminate = count > 0 && count < matching.length;
  byId("copy").textContent = `Copy ${plural(chosenRows().length, "path")}`;
  byId("copy").disabled = byId("save").disabled = !matching.length;
}

async function copyPaths() {
  const chosen = chosenRows();
  const paths = pasteablePaths(chosen);
  const left = chosen.filter((row) => UNPASTEABLE.test(row.path)).length;
  let told = `Copied ${plural(paths.length, "path")}.`;
  try {
    await navigator.clipboard.writeText(paths.join("\n"));
  } catch {
    // A page served over plain HTTP has no clipboard.
    Object.assign(byId("paths"), { hidden: false, value: paths.join("\n") }).select();
    told = "The browser would not copy. The paths are selected below.";
  }
  if (new Blob([JSON.stringify(paths)]).size > MAX_PARAMETER_BYTES) {
    told += " That is too much for the flow's form: save them in a file, and use it as a manifest.";
  }
  if (left) told += ` ${number(left)} cannot be pasted as a line of text; use only_failed.`;
  byId("done").textContent = told;
}

function saveRows() {
  const header = "input_path title host original_url extractor status codes cause remedy since";
  const lines = chosenRows().map((row) => {
    const told = explanations(row);
    const cause = told.map(([, text]) => text).join(" ");
    const described = [row.path, row.title, row.site, row.url, row.extractor, row.status];
    return [...described, row.code.join("; "), cause, told.at(-1)?.[2] || "", row.time];
  });
  saveCsv([header.split(" "), ...lines], data.formulaStarts, "article-md-files.csv");
}

function reset() {
  follow({ kind: "attention", scope: data.scope });
}

const onClick = (id, action) => byId(id).addEventListener("click", action);
onClick("copy", copyPaths);
onClick("save", saveRows);
onClick("reset", () => {
  reset();
  controls.search.focus();
});
onClick("narrowed", () => {
  [link, expected] = [{}, null];
  filter();
  controls.search.focus();
});
onClick("more", () => {
  const firstNew = shown;
  shown += MORE_ROWS;
  draw();
  byId("list").tBodies[0].rows[firstNew].querySelector("input").focus();
});
onClick("all", ({ target }) => {
  for (const row of matching) target.checked ? ticked.add(row) : ticked.delete(row);
  draw();
});
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", () => {
  expected = null;
  filter();
});
for (const heading of byId("list").querySelectorAll("[data-sort]")) {
  heading.addEventListener("click", () => {
    const key = heading.dataset.sort;
    const first = key === "recency" ? -1 : 1;
    order = { key, direction: key === order.key ? -order.direction : first };
    draw();
  });
}
document.addEventListener("click", ({ target }) => {
  const wanted = target.closest("[data-filter]")?.dataset;
  if (wanted) follow(JSON.parse(wanted.filter), wanted.count ? Number(wanted.count) : null);
});
reset();
byId("browser").hidden = false;

