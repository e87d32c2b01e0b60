// An article's text for the reader, with its dropped and added blocks.

const PLAIN_TAGS = new Set(
  "p br hr em strong del sub sup u code pre blockquote ul ol li table thead tbody tr th td".split(
    " ",
  ),
);

// A copy that is made of new, plain elements, so that nothing in it can load, run or be followed.
function inertCopy(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  if (node.nodeType !== Node.ELEMENT_NODE) return "";
  const [tag, children] = [node.localName, [...node.childNodes].map(inertCopy)];
  if (tag === "img")
    return element("span", { className: "picture" }, "Picture", node.alt && `: ${node.alt}`);
  if (tag === "a")
    return element("span", { className: "link", title: node.getAttribute("href") }, ...children);
  if (/^h[1-6]$/.test(tag)) return element("h4", {}, ...children);
  if (tag === "ol") return element("ol", { start: node.start }, ...children);
  return element(PLAIN_TAGS.has(tag) ? tag : "span", {}, ...children);
}

function changedBlock(change, content, before) {
  const label = change.added
    ? `Added from ${change.extractor}: ${change.reason}`
    : `Dropped: ${change.reason}`;
  const isRepeat = before?.dataset.label === label;
  const block = element(
    "div",
    { className: change.added ? "added" : "dropped" },
    !isRepeat && element("small", {}, label),
    element(change.added ? "ins" : "del", { dir: "auto" }, content),
  );
  block.dataset.label = label;
  return block;
}

function blocksOf({ html, source, changes }) {
  if (source) return [element("pre", { dir: "auto" }, source)];
  const parsed = element("template", { innerHTML: html ?? "" }); // a template loads nothing
  const kept = [...parsed.content.children].map((node) =>
    Object.assign(inertCopy(node), { dir: "auto" }),
  );
  const blocks = [];
  for (let position = 0; position <= kept.length; position++) {
    const here = changes.filter((change) => Math.min(change.position, kept.length) === position);
    for (const change of here.filter((change) => !change.added)) {
      blocks.push(changedBlock(change, change.text, blocks.at(-1)));
    }
    const [block, addition] = [kept[position], here.find((change) => change.added)];
    if (block) blocks.push(addition ? changedBlock(addition, block, blocks.at(-1)) : block);
  }
  return blocks;
}
