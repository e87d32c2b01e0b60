// What the reader has decided, and the site rules that say so. A decision is an article's rules.

// A decision lapses once the article's rules have changed, since it has then been acted on.
const keyOf = (entry) => `article-md ${entry.article} ${entry.rules ?? ""}`;
const unsaved = new Map(); // for a browser that stores nothing

function decisionOn(entry) {
  try {
    return JSON.parse(localStorage.getItem(keyOf(entry))) ?? unsaved.get(keyOf(entry));
  } catch {
    return unsaved.get(keyOf(entry));
  }
}

function setDecision(entry, decision) {
  unsaved.delete(keyOf(entry));
  try {
    localStorage.removeItem(keyOf(entry));
    if (decision) localStorage.setItem(keyOf(entry), JSON.stringify(decision));
  } catch {
    unsaved.set(keyOf(entry), decision);
  }
}

function inWords({ exclude, approved, extractor, publish_date }) {
  if (exclude) return "Excluded";
  if (!approved) return `Use ${extractor}`;
  const choices = [extractor, publish_date?.slice(0, 10)].filter(Boolean);
  return choices.length ? `Approved with ${choices.join(", ")}` : "Approved";
}

// One table for each article. For these values, JSON's spelling is TOML's too.
function rulesFor(entries) {
  const articles = new Map(entries.filter(decisionOn).map((entry) => [entry.article, entry]));
  const tables = [...articles.values()].map((entry) => {
    const rules = Object.entries(decisionOn(entry));
    const lines = rules.map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
    return `\n${[entry.table, ...lines].join("\n")}\n`;
  });
  return tables.join("");
}
