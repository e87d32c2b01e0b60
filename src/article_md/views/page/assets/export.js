// Taking rows away: as paths for the flow, or as CSV.

const MAX_PARAMETER_BYTES = 500_000; // Prefect refuses more
// The flow reads a path from each line and trims it, and the clipboard holds only Unicode.
const UNPASTEABLE = /^$|[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]|\s$|\\udc[89a-f][0-9a-f]/;

function pasteablePaths(rows) {
  return [...new Set(rows.map((row) => row.path))].filter((path) => !UNPASTEABLE.test(path));
}

function saveCsv(table, name) {
  const cell = (value) => {
    const text = value ?? "";
    const guarded = facts.formulaStarts.includes(text[0]) ? `'${text}` : text;
    return `"${guarded.replaceAll('"', '""')}"`;
  };
  const lines = table.map((row) => `${row.map(cell).join(",")}\r\n`);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  link.download = name;
  link.click();
}

async function copyPaths() {
  const chosen = chosenRows();
  const paths = pasteablePaths(chosen);
  const left = chosen.filter((row) => UNPASTEABLE.test(row.path)).length;
  let told = `Copied ${plural(paths.length, "path")}.`;
  byId("paths").value = paths.join("\n");
  if (!(await copy(byId("paths"))))
    told = "The browser would not copy. The paths are selected below.";
  if (new Blob([JSON.stringify(paths)]).size > MAX_PARAMETER_BYTES) {
    told += " That is too much for the flow's form: save them in a file, and use it as a manifest.";
  }
  if (left) told += ` ${number(left)} cannot be pasted as a line of text; use only_failed.`;
  byId("done").textContent = told;
}

function saveRows() {
  const columns = {
    input_path: (row) => row.path,
    title: (row) => row.title,
    host: (row) => row.site,
    original_url: (row) => row.url,
    extractor: (row) => row.extractor,
    status: (row) => row.status,
    codes: (row) => row.code.join("; "),
    cause: (row) => row.cause,
    remedy: (row) => row.remedy,
    since: (row) => row.time,
  };
  const lines = chosenRows().map((row) => Object.values(columns).map((cell) => cell(row)));
  saveCsv([Object.keys(columns), ...lines], "article-md-files.csv");
}

onClick("copy", copyPaths);
onClick("save", saveRows);
