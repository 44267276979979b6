import { load } from "normlab";
import { expect, test } from "vitest";
import { readLink } from "../../bindings/figures/headless.ts";
import { elementSnippet } from "../../web/widget/share/snippets.ts";
import {
  accessibilityViolations,
  chooseFromMenu,
  copied,
  download,
  inChromium,
  part,
  press,
  ready,
  settled,
  texts,
  useSite,
} from "./harness.ts";

const site = useSite();
const lab = await load({ build: "simd" });
const SMALL = "view=designer&exact=true&width=8&context=8&seeds=1";

const control = (page, label: string, inner = "") => part(page, `.switches [aria-label="${label}"] ${inner}`.trim());

const programText = async (page) => (await part(page, "#design-program")).evaluate((box) => box.value);

/** Types over the program, or over the first `word` in it. */
async function typeOver(page, text: string, word?: string) {
  const select = (box, old = box.value) => {
    box.focus();
    box.setSelectionRange(box.value.indexOf(old), box.value.indexOf(old) + old.length);
  };
  await (await part(page, "#design-program")).evaluate(select, ...(word ? [word] : []));
  // The editor indents new lines itself, so several lines are pasted.
  await (text.includes("\n") ? page.keyboard.sendCharacter(text) : page.keyboard.type(text));
}

async function shown(page) {
  const { result, settings } = await ready(page);
  const name = await (await part(page, ".name")).evaluate((heading) => heading.value ?? heading.textContent);
  const [equation] = await texts(page, "math");
  return {
    name,
    equation,
    text: await programText(page),
    design: settings.design,
    measured: result.runs.map((run) => run.placement),
  };
}

test("clicks rewire the design, rewrite the equation and name a preset when it matches", async () => {
  const page = await site.figure(`${SMALL}&design=pre`);
  expect(await shown(page)).toMatchObject({ name: "Pre-norm", equation: "y=x+F(LN(x))", measured: ["pre", "post"] });

  await (await control(page, "Branch norm")).click();
  const measured = ["sandwich", "pre", "post"];
  expect(await shown(page)).toMatchObject({ name: "Sandwich", equation: "y=x+LN(F(LN(x)))", measured });

  await (await control(page, "Skip scale", ".up")).click();
  const design = "custom:input-norm:branch-norm:skip-scale=1.25";
  expect(await shown(page)).toMatchObject({ name: "Your design", equation: "y=1.25·x+LN(F(LN(x)))", design });
  expect(await programText(page)).toBe("x = 1.25 * x + norm(F(norm(x)))");
});

test("the keyboard reaches every part in the signal's order, and keeps its place", async () => {
  const page = await site.figure(`${SMALL}&design=none&norm=rms`);
  await ready(page);
  await (await control(page, "Input norm")).evaluate((first) => first.focus());
  for (const key of ["Space", "ArrowDown", "Enter", "ArrowLeft", "ArrowUp", "Space"]) {
    await page.keyboard.press(key);
    await ready(page);
    await page.keyboard.press("Tab");
  }
  expect((await shown(page)).equation).toBe("y=RMS(1.25·x+0.75·RMS(F(0.75·RMS(x))))");
  expect(await (await control(page, "Sum norm")).evaluate((part) => part.getAttribute("aria-checked"))).toBe("true");
});

test.runIf(inChromium)("taps work on a phone", async () => {
  const page = await site.figure(`${SMALL}&design=none`, { width: 360 });
  await ready(page);
  await (await control(page, "Sum norm")).tap();
  expect((await shown(page)).name).toBe("Post-norm");
  await (await control(page, "Branch scale", ".down")).tap();
  expect((await shown(page)).equation).toBe("y=LN(x+0.75·F(x))");
});

test("typed values can reach a preset, and one that is no number changes nothing", async () => {
  const page = await site.figure(`${SMALL}&design=post&layers=8`);
  await (await part(page, ".exact summary")).click();
  const type = async (key: string, text: string) => {
    const input = await part(page, `#design-${key}`);
    await input.evaluate((box) => box.select());
    await input.type(`${text}\n`);
  };
  await type("skipScale", "2");
  expect((await shown(page)).name).toBe("Your design");
  await type("branchInitGain", "-1");
  await type("inputScale", "much");
  expect((await shown(page)).design).toBe("custom:sum-norm:skip-scale=2");
  await type("branchInitGain", "0.3536");
  expect(await shown(page)).toMatchObject({ name: "DeepNorm", design: "deepnorm" });
});

test("every preset shows its program and description, and one whose blocks differ shows each", async () => {
  const page = await site.figure(`${SMALL}&layers=4&block=1&rivals=pre`);
  for (const { name, label, description, program } of lab.catalogue()) {
    await (await part(page, '[data-option="design"] select')).select(name);
    expect(await shown(page)).toMatchObject({ name: label, text: program });
    expect((await texts(page, ".about"))[0]).toContain(description);
  }
  await (await part(page, '[data-option="design"] select')).select("mix");
  expect((await shown(page)).equation).toBe("y=LN(x+F(x))");
  await (await part(page, "#design-block")).press("End");
  await expect.poll(() => texts(page, "math"), { timeout: 30_000 }).toEqual(["y=x+F(LN(x))"]);
});

test("the design travels in the link", async () => {
  const page = await site.figure(`${SMALL}&design=layerscale`);
  await ready(page);
  await (await control(page, "Sum norm")).click();
  const before = await shown(page);
  const link = await copied(page, () => chooseFromMenu(page, "Copy link"));
  expect(before.equation).toBe("y=LN(x+λ⊙F(LN(x)))");
  expect(await shown(await site.open(link))).toEqual(before);
});

test("an author can fix the design", async () => {
  const page = await site.figure(`${SMALL}&design=post&controls=layers`);
  expect((await shown(page)).equation).toBe("y=LN(x+F(x))");
  expect(await texts(page, ".switches, .above details, .heading button, textarea:not([readonly])")).toEqual([]);
});

test("one button races the design against pre-norm and post-norm", async () => {
  const page = await site.figure(`${SMALL}&design=custom:input-norm:branch-scale=0.5&layers=2&activation=gelu`);
  await ready(page);
  await press(page, "Race it");
  const race = await part(page, "norm-lab");
  await page.waitForFunction((widget) => widget.result?.finished, {}, race);
  const { steps, settings } = await race.evaluate((widget) => ({
    settings: widget.settings,
    steps: widget.result.runs.map((run) => run.losses.length),
  }));
  expect(settings).toMatchObject({ layers: "2", width: "8", activation: "gelu", exact: "true" });
  expect(settings.runs.split(/;\s*/)).toEqual(["custom:input-norm:branch-scale=0.5", "pre", "post"]);
  expect(steps).toEqual([400, 400, 400]);
});

test("a long race starts on that one click too", async () => {
  const page = await site.figure("view=designer&layers=48&seeds=1");
  await ready(page);
  await press(page, "Race it");
  const race = await part(page, "norm-lab");
  const firstWord = (widget) =>
    /could take|Step [1-9]/.exec(widget.shadowRoot.querySelector("figure")?.textContent)?.[0];
  expect(await (await page.waitForFunction(firstWord, { polling: 20 }, race)).jsonValue()).toMatch(/^Step/);
});

test("another gives the design's PyTorch script", async () => {
  const page = await site.figure(`${SMALL}&design=custom:sum-norm:skip-scale=3&layers=5`);
  await ready(page);
  await press(page, "PyTorch script");
  const script = await (await part(page, "textarea[readonly]")).evaluate((box) => box.value);
  const model = { placement: { sumNorm: true, skipScale: 3 }, layers: 5, width: 8, context: 8 };
  expect(script).toBe(lab.toPyTorch({ model }));
});

const TWO_STREAMS = `y = x
for l in range(L):
    for F in attention, ffn:
        u = F(x)
        x = nrom(x + u)
        y = y + 0.5 * u
x = x + norm(y)`;

test("a two-stream program is typed, mended, raced and reopened from its link and its offline file", async () => {
  const page = await site.figure(`${SMALL}&design=pre&layers=2&steps=20`);
  await ready(page);
  await typeOver(page, TWO_STREAMS);
  expect(await texts(page, ".mistake")).toEqual([expect.stringMatching(/^Line 5, column 13: .*did you mean "norm"/)]);
  expect(await texts(page, ".underlay .line:nth-child(5) mark")).toEqual(["nrom"]);
  await ready(page);
  expect(await texts(page, ".diagram, .chart svg")).toHaveLength(4);

  await typeOver(page, "norm", "nrom");
  const [program, name] = [TWO_STREAMS.replace("nrom", "norm"), "<img src=x>; two, {streams}"];
  const nameBox = await part(page, ".name");
  await nameBox.evaluate((box) => box.select());
  await nameBox.type(name);
  const before = await shown(page);
  expect(before).toMatchObject({ name, text: program, measured: [{ program, name }, "pre", "post"] });
  expect(await texts(page, ".mistake, .switches, img")).toEqual([""]);
  const { sizes } = (await ready(page)).result.wires;
  expect(await texts(page, '.diagram [data-mark="sizes"] text')).toContain(sizes.at(-1).toPrecision(3));

  await press(page, "Race it");
  const race = await part(page, "norm-lab");
  await page.waitForFunction((widget) => widget.result?.finished, {}, race);
  const raced = await race.evaluate((widget) => widget.result.runs[0]);
  expect(raced).toMatchObject({ placement: { program, name }, losses: { length: 20 } });

  const reopened = await site.open(await copied(page, () => chooseFromMenu(page, "Copy link")));
  expect(await shown(reopened)).toEqual(before);
  expect((await ready(reopened)).result.wires.sizes).toEqual(sizes);

  await page.bringToFront();
  const file = await download(page, () => chooseFromMenu(page, "One HTML file (offline)"));
  expect(await shown(await site.open(site.server.add(file.text)))).toEqual(before);
});

const MHC = `# mHC (arXiv 2512.24880), with weights that depend on the token
n = 4
xs = [x] * n
k = 0
for l in range(L):
    for F in attention, ffn:
        h = norm(cat(xs), center=False, affine=False)
        read = sigmoid(learned(0.01) * linear(h, n) + learned([6 * (i == k % n) - 3 for i in range(n)]))
        write = 2 * sigmoid(learned(0.01) * linear(h, n) + learned(0, n))
        carry = learned(0.01) * linear(h, n * n) + learned([6 * (i % (n + 1) == 0) - 3 for i in range(n * n)])
        u = F(norm(blend(read, xs)))
        xs = [blend(row, xs) + w * u for row, w in zip(split(sinkhorn(carry, 20), n), split(write, n))]
        k += 1
    x = sum(xs) / n
x = norm(x)`;

/** As a reader would: Enter gives each line its indent, and Backspace takes a level away. */
async function typeLines(page, program: string) {
  await (await part(page, "#design-program")).evaluate((box) => box.select());
  let depth = 0;
  for (const [index, line] of program.split("\n").entries()) {
    if (index > 0) await page.keyboard.press("Enter");
    for (; depth > line.search(/\S/) / 4; depth--) await page.keyboard.press("Backspace");
    await page.keyboard.sendCharacter(line.trim());
    if (line.endsWith(":")) depth++;
  }
}

test("a reader types mHC, races it, sees its mixing map and exports it", async () => {
  const page = await site.figure(`${SMALL}&design=pre&layers=2&steps=10&rivals=pre`);
  await ready(page);
  await typeLines(page, MHC);
  expect((await shown(page)).text).toBe(MHC);
  expect(await texts(page, '.diagram [data-mark="blend"] text:first-of-type')).toEqual([
    "Blend of 4",
    "Blend 4 × 4",
    "Blend of 4",
    "Blend 4 × 4",
  ]);

  await press(page, "Race it");
  const race = await part(page, "norm-lab");
  await page.waitForFunction((widget) => widget.result?.finished, {}, race);
  const cellsOf = (widget, title) =>
    [...widget.shadowRoot.querySelectorAll(".panel")]
      .find((panel) => panel.firstElementChild.textContent === title)
      ?.querySelector('[data-mark="cells"]');
  const map = await page.waitForFunction(cellsOf, {}, race, "blend(row, xs), line 12, at step 10");
  await map.scrollIntoView();
  const { x, y, width, height } = await map.boundingBox();
  await page.mouse.move(x + width / 32, y + height / 8);
  // The top left cell is what the last sublayer carries from the first stream to itself: the fourth blend from the end.
  const weight = await race.evaluate((widget) => widget.result.runs[0].learnedWiring.at(-1).blends.at(-4)[0]);
  expect(weight).toBeGreaterThan(0.9);
  const readout = () => race.evaluate((widget) => widget.shadowRoot.textContent);
  await expect.poll(readout).toContain("Source → result 0 → 0, Layer 2, call 2");
  expect(await readout()).toContain(weight.toPrecision(4));

  await press(page, "PyTorch script");
  const script = await (await part(page, "textarea[readonly]")).evaluate((box) => box.value);
  const placement = { program: MHC, name: "Your design" };
  expect(script).toBe(lab.toPyTorch({ model: { placement, layers: 2, width: 8, context: 8 }, steps: 10 }));
});

test("a wiring that reaches no head says so under its text, and on its race's card", async () => {
  const page = await site.figure(`${SMALL}&design=pre&layers=2&steps=5&rivals=pre`);
  await ready(page);
  expect(await texts(page, ".stuck")).toEqual([""]);
  await typeOver(page, "y", "x");
  await ready(page);
  expect(await texts(page, ".stuck")).toEqual([expect.stringMatching(/^This wiring cannot learn/)]);
  await press(page, "Race it");
  const badgeOf = (widget) => widget.result?.finished && widget.shadowRoot.querySelector(".verdict")?.textContent;
  const badge = await page.waitForFunction(badgeOf, {}, await part(page, "norm-lab"));
  expect(await badge.jsonValue()).toBe("– Cannot learn");
});

test("embed code gives a program back whole", async () => {
  const design = 'a"b<i> {x += F(x)  # </norm-lab> &amp; `\n\nx = norm(x)}';
  const { schema, settings } = readLink(lab, `${SMALL}&layers=1&${new URLSearchParams({ design })}`);
  const page = await site.open(site.server.add(elementSnippet("/", schema, settings)));
  expect((await shown(page)).design).toBe(design);
});

test("a line and its wires light each other", async () => {
  const page = await site.figure(`${SMALL}&design=residual&layers=3`);
  await ready(page);
  const line = await (await part(page, ".underlay .line:nth-child(6)")).boundingBox();
  await page.mouse.move(line.x + 80, line.y + line.height / 2);
  // y = y + u runs twice in the block, and reads two wires each time.
  expect(await texts(page, '.diagram [data-mark="lit"] path')).toHaveLength(4);
  await (await part(page, '.diagram [data-mark="sublayer"]')).hover();
  expect(await texts(page, ".underlay .lit")).toEqual(["u = F(x)"]);
});

test("Undo and Redo cover typing, a mistake, the catalogue, a switch and the depth", async () => {
  const page = await site.figure(`${SMALL}&design=pre&layers=2`, { width: 360 });
  const state = async () => [(await shown(page)).text, (await ready(page)).settings.layers];
  const states = [await state()];
  const changes = [
    async () => {
      await (await part(page, "#design-program")).evaluate((box) => box.select());
      await page.keyboard.sendCharacter("x = 2 *");
    },
    async () => {
      await (await part(page, ".gallery summary")).click();
      await part(page, ".gallery li");
      expect(await accessibilityViolations(page)).toEqual([]);
      await press(page, "Post-norm");
    },
    async () => (await control(page, "Input norm")).click(),
    () => page.$eval("norm-lab", (widget) => widget.apply({ layers: 3 })),
  ];
  for (const change of changes) {
    await change();
    states.push(await state());
  }
  expect(new Set(states.map(String)).size).toBe(5);
  for (const earlier of states.toReversed().slice(1)) {
    await press(page, "Undo");
    expect(await state()).toEqual(earlier);
  }
  await page.keyboard.down("Control");
  for (const later of states.slice(1)) {
    await page.keyboard.press("y");
    expect(await state()).toEqual(later);
  }
  await page.keyboard.up("Control");
});

test("a link's mistake opens in the editor, to be mended", async () => {
  const page = await site.figure(`${SMALL}&layers=2&design=Mine {x = nrom(x)}`);
  expect((await settled(page)).error).toMatch(/^Line 1, column 5/);
  await typeOver(page, "norm", "nrom");
  expect(await shown(page)).toMatchObject({ name: "Mine", design: "Mine {x = norm(x)}" });
});

test("the race's settings outlast a change of the design, and are in the script and the link", async () => {
  const page = await site.figure(`${SMALL}&design=post&layers=2&steps=5`);
  await ready(page);
  await press(page, "Race it");
  await (await part(page, "norm-lab")).evaluate((widget) => widget.settled());
  const rate = await page.waitForSelector('norm-lab >>> norm-lab >>> [data-option="learning-rate"] input[type="text"]');
  await rate.evaluate((box) => box.select());
  await rate.type("0.02\n");
  await (await control(page, "Input norm")).click();
  expect((await ready(page)).settings["learning-rate"]).toBe("0.02");
  await press(page, "Race it");
  const settings = await (await part(page, "norm-lab")).evaluate((widget) =>
    widget.settled().then(() => widget.settings),
  );
  expect(settings).toMatchObject({
    "learning-rate": "0.02",
    steps: "5",
    runs: "custom:input-norm:sum-norm; pre; post",
  });
  await press(page, "PyTorch script");
  const script = await (await part(page, "textarea[readonly]")).evaluate((box) => box.value);
  const model = { placement: { inputNorm: true, sumNorm: true }, layers: 2, width: 8, context: 8 };
  expect(script).toBe(lab.toPyTorch({ model, learningRate: 0.02, steps: 5 }));
});

test("a reader adds a program to a list of placements, after mending it", async () => {
  const page = await site.figure("view=growth&layers=3");
  await (await part(page, "select.add")).select("{}");
  const box = await part(page, ".program-form textarea");
  await box.type(" /");
  await press(page, "Add it");
  expect(await (await part(page, ".program-form .problem")).evaluate((p) => p.textContent)).toMatch(/^Line 1, column/);
  await box.evaluate((area) => area.select());
  await box.type("x += F(x) / 2");
  await press(page, "Add it");
  await part(page, ".chip .edit");
  expect((await ready(page)).settings.placements).toBe("pre,post,My wiring {x += F(x) / 2}");
});
