// The one op or region that is marked in every view, and the bar that names it.

const selection = {
  /** `op` and `region` are numbers in the report's facts. Either may be undefined. */
  op: undefined,
  region: undefined,
  listeners: [],
  /** The name of each op, which the timeline supplies. */
  names: [],
};

const isSelecting = () => selection.op !== undefined || selection.region !== undefined;

/** With no subject, it clears the selection. */
function select({ op, region } = {}) {
  Object.assign(selection, { op, region });
  selection.listeners.forEach((tell) => tell());
}

function subjectOf({ dataset }) {
  const number = (text) => (text === undefined ? undefined : Number(text));
  return { op: number(dataset.op), region: number(dataset.region) };
}

/** Scrolls to an element, and gives it the focus, so that the next Tab goes on from there. */
function goTo(target, block = "start") {
  target.tabIndex = -1;
  target.scrollIntoView({ block });
  target.focus({ preventScroll: true });
}

function linkViews() {
  const subjects = [...document.querySelectorAll(":is(tr, li, a):is([data-op], [data-region])")];
  if (subjects.length === 0) return;
  const isSelected = (it) => {
    const { op, region } = subjectOf(it);
    return op === undefined ? region === selection.region : op === selection.op;
  };
  for (const it of subjects) {
    it.addEventListener("click", () => {
      // A drag over text is to copy it.
      if (it.tagName === "A" || getSelection().isCollapsed) select(subjectOf(it));
    });
  }
  const name = element("span", { ariaLive: "polite" });
  const toRow = () => {
    const rows = selection.op === undefined ? "#traffic tr.selected" : "#ops tr.selected";
    goTo(document.querySelector(rows) ?? document.querySelector("#ops"), "center");
  };
  const figures = [
    ["Map", "#map"],
    ["Timeline", "#timeline"],
  ].filter(([, id]) => document.querySelector(id));
  const views = figures.map(([label, id]) => button(label, () => goTo(document.querySelector(id))));
  const clear = button("Clear (Esc)", () => select());
  const bar = element("div", { id: "selection", hidden: true }, name, ...views, button("Table", toRow), clear);
  document.body.append(bar);
  // It comes first, as the tables show the rows that it marks.
  selection.listeners.unshift(() => {
    subjects.forEach((it) => it.classList.toggle("selected", isSelected(it)));
    const region = selection.region === undefined ? undefined : `region ${selection.region}`;
    name.textContent = [selection.names[selection.op], region].filter(Boolean).join(", in ");
    bar.hidden = !isSelecting();
  });
  addEventListener("keydown", ({ key }) => key === "Escape" && select());
}
