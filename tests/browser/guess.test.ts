import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { onDisk } from "./files.ts";
import { chooseFromMenu, download, part, ready, settled, siteFolder, useSite } from "./harness.ts";

const site = useSite();

test("from disk, the guesses follow each key, a norm is a switch, and the offline file has the models", async () => {
  const page = await site.open(`${pathToFileURL(join(siteFolder, "embed.html")).href}?view=guess&words=`);
  await (await part(page, "#words")).type("The sh");
  const typed = await ready(page);
  expect(typed.result.read).toBe("the sh");

  const norm = await part(page, '[aria-label="Norm 3"]');
  await norm.click();
  const without = await ready(page);
  expect(without.settings.removed).toBe("3");
  expect(without.result.guesses).not.toEqual(typed.result.guesses);
  expect(await norm.evaluate(({ ariaChecked }) => ariaChecked)).toBe("false");
  await page.keyboard.press("Space");
  expect(await ready(page)).toEqual(typed);

  const copy = await site.open(onDisk(await download(page, () => chooseFromMenu(page, "One HTML file (offline)"))));
  await ready(copy);
  await copy.$eval("norm-lab", (widget) => widget.apply({ removed: "3" }));
  expect((await ready(copy)).result).toEqual(without.result);
});

test("only this view fetches the models, and says so if they are missing", async () => {
  const page = await site.open("embed.html?view=block", { allow: [/Failed to load resource/] });
  await ready(page);
  expect(await page.$('script[src$="normlab-models.js"]')).toBeNull();

  await page.setRequestInterception(true);
  page.on("request", (request) =>
    request.url().endsWith("normlab-models.js") ? request.respond({ status: 404 }) : request.continue(),
  );
  await page.$eval("main", (main) => Object.assign(main, { innerHTML: '<norm-lab view="guess"></norm-lab>' }));
  expect((await settled(page)).error).toContain("Put normlab-models.js beside normlab-widget.js");
});
