import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { root } from "../../tools/run/paths.ts";
import { checkpoints } from "../api/checkpoint/files.ts";
import { startHub } from "../api/checkpoint/local-hub.ts";

const start = (...args: string[]) => spawn(join(root, "dist/node/cli.js"), args);

async function normlab(args: string[], input = "") {
  const child = start(...args);
  child.stdin.end(input);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  return { code, stdout, stderr };
}

test.concurrent("a link from stdin gives the file on stdout, and progress on stderr", async () => {
  const { code, stdout, stderr } = await normlab(["run", "-"], "embed.html?view=train&layers=1&steps=4\r\n");
  expect(JSON.parse(stdout)).toMatchObject({ view: "train", complete: true, result: { step: 4, finished: true } });
  expect(stderr).toMatch(/^(Computing: \d+0%\n)+$/);
  expect(code).toBe(0);
});

test.concurrent("--jobs changes no number of a race on the text that --text names", async () => {
  const race = ["run", "view=train&layers=4&steps=150&runs=pre;post;lns", "--text", join(root, "LICENSE"), "-q"];
  const [one, two] = await Promise.all(["1", "2"].map((jobs) => normlab([...race, "--jobs", jobs])));
  expect(JSON.parse(two.stdout)).toEqual(JSON.parse(one.stdout));
  expect(JSON.parse(two.stdout).settings.text).toContain("MIT");
});

test.concurrent("--svg prints a picture that stands alone, with its maps as images", async () => {
  const { stdout } = await normlab(["run", "view=attention&layers=1&steps=2", "--svg", "-q"]);
  expect(stdout).toMatch(/^<svg xmlns=.*<image [^>]*href="data:image\/png;base64,iVBOR.*<\/svg>\n$/s);
  expect(stdout).not.toMatch(/var\(|NaN/);
});

test.concurrent("models are read from folders, and the file does not name others", async () => {
  const folders = ["--model-a", `${checkpoints}gpt2`, "--model-b", `${checkpoints}bert`];
  const { stdout, stderr } = await normlab(["run", "view=checkpoint&model-a=a/b&text=the+tern", "-q", ...folders]);
  const { settings, result } = JSON.parse(stdout);
  expect([settings["model-a"], settings["model-b"], stderr]).toEqual(["files", "files", ""]);
  expect(result.models.map(({ modelType }) => modelType)).toEqual(["gpt2", "bert"]);
});

test.concurrent.each(["checkpoint&text", "depth&passage"])("one model is measured alone, in %s", async (view) => {
  const hub = await startHub();
  const link = `view=${view}=the+tern&hub=${hub.url}`;
  const runs = [
    normlab(["run", link, "-q", "--model-b", `${checkpoints}bert`]),
    normlab(["run", `${link}&model-a=tiny/gpt2`, "-q"]),
  ];
  const ended = await Promise.all(runs).finally(hub.close);
  expect(ended.map(({ stderr }) => stderr)).toEqual(["", ""]);
  const files = ended.map(({ stdout }) => JSON.parse(stdout));
  expect(files.map(({ settings, result }) => [settings["model-a"], settings["model-b"], result.models.length])).toEqual(
    [
      ["none", "files", 1],
      ["tiny/gpt2", "none", 1],
    ],
  );
});

test.concurrent.each([
  [["rum"], 2, 'unknown command "rum"; did you mean "run"?\nSee "normlab --help".'],
  [["run", "layers=2", "--cvs"], 2, 'did you mean "--csv"?\nSee "normlab run --help".'],
  [["run", "layer=2&width=0"], 2, 'did you mean "layers"?\nwidth must be an integer from 1'],
  [["run", "view=gradients&layers=4096&width=8192"], 1, "MiB of memory"],
  [
    ["run", "view=designer&design={x = x %2B nrom(x)}"],
    2,
    '“Design”, line 1, column 9: "nrom" is not a function; did you mean "norm"?\n',
  ],
  [
    ["run", "view=designer&design={x = x + F(x)}"],
    2,
    'got "F". In a link, "+" stands for a space: write a plus as %2B.',
  ],
  [["run", "view=growth", "--text", join(root, "LICENSE")], 2, "the growth view reads no text at these settings"],
  [["run", "view=train", "--text", "lost.txt"], 2, 'there is no file "lost.txt"'],
  [["serve", "--port", "http"], 2, "the port must be a whole number"],
])("normlab %j ends with %i and says why", async (args, code, message) => {
  expect(await normlab(args)).toEqual({ code, stdout: "", stderr: expect.stringContaining(message) });
});

test.concurrent("--help describes a command, whatever else is given", async () => {
  const { code, stdout } = await normlab(["run", "--cvs", "--help"]);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/--csv.*gradients +Gradients/s)]);
});

test.concurrent("a pipe that is closed early is no error", async () => {
  const child = start("run", "layers=2", "--quiet");
  child.stdout.destroy();
  expect(await Promise.all([text(child.stderr), once(child, "close")])).toEqual(["", [0, null]]);
});

test.concurrent("a link that a shell may have cut is pointed out, and Ctrl+C leaves no half of a file", async () => {
  const child = start("run", "https://example.org/embed.html?view=stability");
  expect(String(await once(child.stderr, "data"))).toContain("put it in quotes");
  child.kill("SIGINT");
  expect(await Promise.all([text(child.stdout), once(child, "close")])).toEqual(["", [null, "SIGINT"]]);
});
