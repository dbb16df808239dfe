// Text from programs and models only ever becomes text nodes.
"use strict";

const byId = (id) => document.getElementById(id);
const drawn = new WeakMap(); // what each container was last drawn from, so that focus and typing survive
const approvals = new Map();
const shown = new Map(); // messages and tasks, by id
let socket, selected, sessions = [], branches = {}, offers = {}, unreadMs, noticeTimer, movedAt = 0;

function make(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

function redraw(node, source, children) {
  const key = JSON.stringify(source);
  if (drawn.get(node) !== key) {
    drawn.set(node, key);
    node.replaceChildren(...children().filter(Boolean));
  }
}

function act(action, session, more = {}) {
  if (socket.readyState !== WebSocket.OPEN) return notify("There is no connection, so nothing was done.");
  socket.send(JSON.stringify({ action, session: session.id, ...more }));
}

function notify(text, lasting) {
  byId("notice").textContent = text;
  clearTimeout(noticeTimer);
  if (!lasting) noticeTimer = setTimeout(() => notify("", true), 10000);
}

function duration(since) {
  const seconds = Math.max(Math.floor(Date.now() / 1000 - since), 0);
  return seconds < 60 ? `${seconds}s` : seconds < 3600 ? `${Math.floor(seconds / 60)}m` : `${Math.floor(seconds / 3600)}h`;
}

function runs(parts) {
  return parts.map(([text, look]) => {
    const span = make("span", {}, text);
    if (typeof look === "string") span.className = look;
    else Object.assign(span.style, look);
    return span;
  });
}

function drawInbox() {
  const list = byId("inbox"), waiting = sessions.filter((session) => session.needs_you).length;
  document.title = waiting ? `(${waiting}) golemd` : "golemd";
  byId("summary").textContent = waiting ? `${waiting} waiting for you` : sessions.length ? "nobody is waiting" : "no sessions";
  for (const item of [...list.children]) if (!sessions.some((session) => session.id === item.id)) item.remove();
  sessions.forEach((session, index) => {
    const item = byId(session.id) ?? make("li", { id: session.id },
      make("button", { type: "button", className: "open", onclick: () => select(session.id) }), make("div", { className: "where" }), make("div"));
    const [open, where, prompt] = item.children;
    item.className = `${session.needs_you ? "needs-you" : ""} ${session.id === selected?.id ? "selected" : ""}`;
    const state = `${session.state} ${duration(session.since)}`;
    redraw(open, [session.name], () => [make("strong", {}, session.name), make("span")]);
    Object.assign(open.lastChild, { className: session.state, textContent: state });
    where.textContent = [session.cwd, branches[session.cwd], session.error, session.exit_reason].filter(Boolean).join(" · ");
    redraw(prompt, session.prompt, () => [session.prompt && promptView(session, false)]);
    if (list.children[index] !== item) {
      if (item.isConnected || list.children[index]) movedAt = performance.now();
      list.insertBefore(item, list.children[index] ?? null);
    }
  });
  updatePrompts();
}

function drawSession() {
  const before = selected;
  selected = sessions.find((session) => session.id === selected?.id);
  byId("session").hidden = !selected;
  document.body.classList.toggle("open", Boolean(selected));
  if (!selected) return;
  if (before.pid !== selected.pid) act("select", selected, { is_worker: selected.worker });
  byId("name").textContent = selected.name;
  Object.assign(byId("state"), { className: selected.state, textContent: selected.state });
  byId("interrupt").disabled = !["working", "blocked"].includes(selected.state);
  byId("prompt").hidden = !selected.prompt;
  redraw(byId("prompt"), [selected.prompt, approvals.has(selected.prompt?.id)], () => {
    byId("prompt").scrollTop = 0;
    return [selected.prompt && promptView(selected, true)];
  });
  updatePrompts();
}

function select(id) {
  selected = id && { id };
  byId("screen").replaceChildren();
  resetWorker();
  drawSession();
  drawInbox();
  if (!selected) return;
  byId("screen-box").open = !selected.worker;
  byId("tools-box").hidden = !selected.worker;
  byId("name").focus();
}

function resetWorker() {
  shown.clear();
  approvals.clear();
  byId("conversation").replaceChildren();
}

function toolForm(tool) {
  const inputs = tool.fields.map((field) => {
    const common = { name: field.name, required: field.required };
    if (field.kind === "boolean") return make("input", { name: field.name, type: "checkbox", checked: field.default === true });
    if (field.kind !== "select") return make("input", { ...common, type: field.kind === "number" ? "number" : "text", step: "any", placeholder: field.default ?? "" });
    const options = ["", ...field.options].map((value) => make("option", { value, selected: value === field.default }, `${value}`));
    return make("select", common, ...options);
  });
  const onsubmit = (event) => {
    event.preventDefault();
    const values = Object.fromEntries(inputs.map((input) => [input.name, input.type === "checkbox" ? `${input.checked}` : input.value]));
    act("tool", selected, { tool, values });
  };
  const labels = tool.fields.map((field, index) => make("label", {}, field.name, inputs[index], make("small", {}, field.description)));
  return make("form", { onsubmit, ariaLabel: tool.label },
    make("strong", {}, `${tool.category}: ${tool.label} `), make("small", {}, tool.description), ...labels, make("button", {}, `Run ${tool.name}`));
}

function entry(id, parent, create) {
  if (!shown.has(id)) (shown.get(parent)?.children[1] ?? byId("conversation")).append(shown.set(id, create()).get(id));
  return shown.get(id);
}

const workerEvents = {
  chatmessage: (event) => entry(event.id, null, () => make("div", { className: `message ${event.role}` })).append(event.text),
  taskprogress(event) {
    const create = () => make("details", { className: "task", open: event.is_worker }, make("summary"), make("div"));
    const task = entry(event.id, event.parent, create);
    task.firstChild.replaceChildren(`${event.title} `, make("span", { className: event.state }, event.state));
    if (event.detail) task.append(make("pre", {}, event.detail));
    if (event.state === "failed") task.open = true;
  },
  diff: (_, parts) => byId("conversation").append(make("pre", {}, ...runs(parts))),
  manualtools: (event) => redraw(byId("tools"), event.tools, () => event.tools.map(toolForm)),
  approvalrequest(event, parts) { approvals.set(event.id, { runs: parts && [[event.details && `${event.details}\n`, ""], ...parts] }); drawSession(); },
  requestclosed: (event) => approvals.delete(event.id),
};

function followingTheEnd(change) {
  const views = byId("views"), atEnd = views.scrollHeight - views.scrollTop - views.clientHeight < 40;
  change();
  if (atEnd) views.scrollTop = views.scrollHeight;
}

const news = {
  inbox(message) { ({ sessions, branches, offers, unread_ms: unreadMs } = message); drawSession(); drawInbox(); },
  screen: (message) => followingTheEnd(() => byId("screen").replaceChildren(...runs(message.runs))),
  worker: (message) => followingTheEnd(() => workerEvents[message.event.type]?.(message.event, message.runs)),
  reset(message) {
    if (message.stream === "WatchWorker") resetWorker();
    if (message.stream === "WatchInbox") notify("");
  },
  offline: (message) => notify(message.text, true),
  failed(message) {
    notify(message.text);
    if (message.action.action === "send" && !byId("message").value) byId("message").value = message.action.text;
  },
  confirm(message) {
    const text = make("div", { className: "asked" }, make("h2", { id: "confirm-question" }, message.question), make("pre", {}, visible(message.details)));
    text.update = () => { byId("confirm-yes").disabled = !(byId("confirm-why").hidden = hasBeenInView(text)); };
    byId("confirm-text").replaceChildren(text);
    byId("confirm-yes").onclick = () => { byId("confirm").close(); socket.send(JSON.stringify({ ...message.action, approved: true })); };
    byId("confirm").showModal();
    byId("confirm").scrollTop = 0;
    updatePrompts();
  },
};

function connect() {
  socket = new WebSocket(`ws://${location.host}/socket${location.search}`);
  socket.onopen = () => selected && select(selected.id);
  socket.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    if (!message.session || message.session === selected?.id) news[message.kind]?.(message);
  };
  socket.onclose = () => { notify("The connection to `golemctl web` is lost.", true); setTimeout(connect, 2000); };
}

byId("back").onclick = () => { const { id } = selected; select(null); byId(id).firstChild.focus(); };
byId("interrupt").onclick = () => act("interrupt", selected);
byId("confirm-no").onclick = () => byId("confirm").close();
byId("compose").onsubmit = (event) => {
  event.preventDefault();
  if (!byId("message").value.trim()) return;
  act("send", selected, { text: byId("message").value });
  if (socket.readyState === WebSocket.OPEN) byId("message").value = "";
};
byId("message").onkeydown = (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) { event.preventDefault(); byId("compose").requestSubmit(); }
};
setInterval(drawInbox, 1000);
connect();
