// Steps through the trace that page.rs has written into the page. Text is only ever set as text.
"use strict";

/**
 * @typedef {{kind: string, scope: string, verb: string, text: string,
 *     lanes: number[], names: string[], values: string[], offsets: number[]}} Effect
 * @typedef {{line: string, time: number, lanes: number, rounds: string, remarks: string[],
 *     findings: string[], effects: Effect[], unseen: Effect[], shared: [number, string][]}} Step
 * @typedef {{lane: number, lanes: number, steps: Step[]}} Warp
 * @typedef {{name: string, offset: number, bytes: number}} SharedArray
 * @typedef {{warps: Warp[], shared: SharedArray[]}} Trace
 */

const LANES = [...Array(32).keys()];
const ROW_BYTES = 4 * LANES.length;
/** Of more rows than this, only the first few and those in use are drawn. */
const MAX_SHARED_ROWS = 36;
const PAGE_STEPS = 10;

/** @type {(selector: string, within?: ParentNode) => HTMLElement[]} */
const all = (selector, within = document) => [...within.querySelectorAll(selector)].filter((it) => it instanceof HTMLElement);

/** @type {(tag: string, text?: string, ...classes: (string | false)[]) => HTMLElement} */
function make(tag, text = "", ...classes) {
    const element = document.createElement(tag);
    element.textContent = text;
    element.className = classes.filter(Boolean).join(" ");
    return element;
}

/** @type {(heading: string, cell: (lane: number) => HTMLElement) => HTMLElement} */
function row(heading, cell) {
    const element = make("tr");
    element.append(make("th", heading), ...LANES.map(cell));
    return element;
}

/** @type {(mask: number, lane: number) => boolean} */
const has = (mask, lane) => ((mask >>> lane) & 1) === 1;

/**
 * The variables after these steps: those of the kernel, and of the function that set one last.
 * @type {(steps: Step[]) => {name: string, values: string[], changed: number[]}[]}
 */
function variables(steps) {
    /** @type {Map<string, {name: string, scope: string, values: string[], changed: number[]}>} */
    const known = new Map();
    const sets = steps.flatMap((step) => [...step.unseen, ...step.effects]).filter((it) => it.kind === "set");
    for (const set of sets) {
        set.lanes.forEach((lane, rank) => {
            const key = `${set.scope} ${set.names[rank]}`;
            const variable = known.get(key) ?? { name: set.names[rank], scope: set.scope, values: [], changed: [] };
            variable.values[lane] = set.values[rank];
            if (steps.at(-1)?.effects.includes(set)) variable.changed.push(lane);
            known.set(key, variable);
        });
    }
    const [kernel, last] = [sets[0]?.scope, sets.at(-1)?.scope];
    const own = [...known.values()].filter((it) => it.scope === kernel);
    const called = [...known.values()].filter((it) => it.scope === last && last !== kernel);
    return [...own, ...called.map((it) => ({ ...it, name: `${it.name} in ${it.scope}` }))];
}

/**
 * The table of a warp that has taken these steps: what the last one reads and writes, then its variables.
 * @type {(warp: Warp, steps: Step[]) => HTMLElement[]}
 */
function lanesTable(warp, steps) {
    const step = steps.at(-1);
    /** @type {(lane: number) => string | false} */
    const idle = (lane) => !has(step?.lanes ?? 0, lane) && "idle";
    const rows = [row("lane", (lane) => make("th", has(warp.lanes, lane) ? `${lane}` : "", idle(lane), lane === warp.lane && "followed"))];
    for (const { name, values, changed } of variables(steps)) {
        const isUniform = LANES.every((lane) => !has(warp.lanes, lane) || values[lane] === values[0]);
        const line = row(name, (lane) => make("td", values[lane], idle(lane), changed.includes(lane) && "set"));
        if (isUniform) {
            const cell = make("td", values[0], "uniform", changed.length > 0 && "set");
            line.replaceChildren(make("th", name), Object.assign(cell, { colSpan: LANES.length }));
        }
        rows.push(line);
    }
    for (const effect of step?.effects.filter((it) => it.kind === "read" || it.kind === "write") ?? []) {
        /** @type {(heading: string, texts: string[]) => HTMLElement} */
        const byLane = (heading, texts) =>
            row(heading, (lane) => make("td", texts[effect.lanes.indexOf(lane)], effect.lanes.includes(lane) && effect.kind));
        const array = effect.names[0]?.split("[")[0];
        if (array === undefined) {
            rows.push(byLane("shuffle from", effect.values));
        } else {
            rows.push(byLane(`${effect.verb} ${array}`, effect.names.map((it) => it.replace(array, ""))), byLane("  value", effect.values));
        }
    }
    return rows;
}

/**
 * Shared memory after these steps, with the last one's accesses and the queue at each bank.
 * @type {(arrays: SharedArray[], steps: Step[]) => HTMLElement[]}
 */
function sharedTable(arrays, steps) {
    const contents = new Map(steps.flatMap((step) => step.shared));
    /** @type {Map<number, {kind: string, notes: string[]}>} */
    const marks = new Map();
    const queues = LANES.map(() => 0);
    for (const effect of steps.at(-1)?.effects ?? []) {
        const words = effect.offsets.map((offset) => offset >> 2);
        words.forEach((word, rank) => {
            const note = `lane ${effect.lanes[rank]}: ${effect.verb} ${effect.names[rank]}`;
            const known = marks.get(word);
            marks.set(word, { kind: known?.kind === "write" ? "write" : effect.kind, notes: [...(known?.notes ?? []), note] });
        });
        for (const bank of LANES) {
            queues[bank] = Math.max(queues[bank], new Set(words.filter((word) => word % LANES.length === bank)).size);
        }
    }

    const count = Math.ceil(Math.max(0, ...arrays.map((it) => it.offset + it.bytes)) / ROW_BYTES);
    const used = new Set([...marks.keys()].map((word) => word >> 5));
    const shown = [...Array(count).keys()].filter((it) => count <= MAX_SHARED_ROWS || it < 4 || used.has(it));
    const rows = shown.map((number) => {
        const start = number * ROW_BYTES;
        const names = arrays.filter((it) => it.offset < start + ROW_BYTES && start < it.offset + it.bytes).map((it) => it.name);
        return row(`${names.join(", ")} (word ${number * LANES.length})`, (bank) => {
            const [offset, mark] = [start + 4 * bank, marks.get(number * LANES.length + bank)];
            const text = [0, 1, 2, 3].flatMap((byte) => contents.get(offset + byte) ?? []).join(" ");
            return Object.assign(make("td", text, mark?.kind ?? false), { title: mark?.notes.join("\n") ?? "" });
        });
    });
    return [
        row("bank", (bank) => make("th", `${bank}`)),
        row("words wanted", (bank) => make("td", queues[bank] ? `${queues[bank]}` : "", queues[bank] > 1 && "conflict")),
        ...rows,
    ];
}

/** @type {(step: Step) => HTMLElement[]} */
const story = (step) => [
    make("p", [step.line, step.rounds].filter(Boolean).join(", ")),
    ...step.remarks.map((it) => make("p", it, "quiet")),
    ...step.findings.map((it) => make("p", `A finding names this line: ${it}`, "flaw")),
    ...step.effects.map((it) => make("p", it.text, it.kind)),
];

/** @type {(trace: Trace) => void} */
function start(trace) {
    const timeline = trace.warps.flatMap((warp) => warp.steps.map((step) => ({ warp, step })));
    timeline.sort((one, other) => one.step.time - other.step.time);
    const [slider, listing] = [/** @type {HTMLInputElement} */ (all("#position")[0]), all("#listing")[0]];
    slider.max = `${timeline.length - 1}`;

    /** @type {(wanted: number) => void} */
    function show(wanted) {
        const position = Math.max(0, Math.min(wanted, timeline.length - 1));
        const now = timeline[position];
        /** @type {(warp: Warp) => Step[]} */
        const taken = (warp) => timeline.slice(0, position + 1).filter((it) => it.warp === warp).map((it) => it.step);
        slider.value = `${position}`;
        all("#count")[0].textContent = `Step ${position + 1} of ${timeline.length}`;
        all("#story")[0].replaceChildren(...story(now.step));
        all("#shared")[0]?.replaceChildren(...sharedTable(trace.shared, taken(now.warp)));
        all(".warp").forEach((section, index) => {
            const warp = trace.warps[index];
            section.classList.toggle("running", warp === now.warp);
            all("table", section)[0].replaceChildren(...lanesTable(warp, taken(warp)));
        });
        const waiting = trace.warps.filter((it) => it !== now.warp).map((it) => taken(it).at(-1)?.line);
        for (const line of all("[data-line]", listing)) {
            line.classList.toggle("waiting", waiting.includes(line.dataset.line));
            if (line.classList.toggle("current", line.dataset.line === now.step.line)) {
                listing.scrollTop = line.offsetTop - listing.clientHeight / 2;
            }
        }
    }

    /** @type {(from: number) => number} */
    function nextFinding(from) {
        const marked = timeline.flatMap((it, index) => (it.step.findings.length > 0 ? [index] : []));
        return marked.find((index) => index > from) ?? marked[0] ?? from;
    }

    /** @type {Record<string, (from: number) => number>} */
    const moves = {
        ArrowLeft: (from) => from - 1,
        ArrowRight: (from) => from + 1,
        PageUp: (from) => from - PAGE_STEPS,
        PageDown: (from) => from + PAGE_STEPS,
        Home: () => 0,
        End: () => timeline.length,
        f: nextFinding,
        F: nextFinding,
    };
    document.addEventListener("keydown", (event) => {
        if (Object.hasOwn(moves, event.key) && !event.altKey && !event.ctrlKey && !event.metaKey) {
            event.preventDefault();
            show(moves[event.key](slider.valueAsNumber));
        }
    });
    all("#back")[0].addEventListener("click", () => show(slider.valueAsNumber - 1));
    all("#forward")[0].addEventListener("click", () => show(slider.valueAsNumber + 1));
    slider.addEventListener("input", () => show(slider.valueAsNumber));
    show(0);
}

for (const stepper of all("#stepper")) {
    /** @type {Trace} */
    const trace = JSON.parse(stepper.dataset.trace ?? "");
    if (trace.warps.some((it) => it.steps.length > 0)) start(trace);
}
