// Taking rows away: as paths for the flow, or as CSV.

// The flow reads a path from each line and trims it, and the clipboard holds only Unicode.
const UNPASTEABLE = /^$|[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]|\s$|\\udc[89a-f][0-9a-f]/;

function pasteablePaths(rows) {
  return [...new Set(rows.map((row) => row.path))].filter((path) => !UNPASTEABLE.test(path));
}

function saveCsv(table, formulaStarts, name) {
  const cell = (value) => {
    const text = value ?? "";
    const guarded = formulaStarts.includes(text[0]) ? `'${text}` : text;
    return `"${guarded.replaceAll('"', '""')}"`;
  };
  const lines = table.map((row) => `${row.map(cell).join(",")}\r\n`);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  link.download = name;
  link.click();
}

