import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { emit, licenceNotices } from "./build/bundle.ts";
import { buildCourse } from "./build/course.ts";
import { buildLesson } from "./build/lesson.ts";
import { buildModels } from "./build/models.ts";
import { buildModule } from "./build/module.ts";
import { buildNode, readOptionReference } from "./build/node.ts";
import { buildOptionTypes } from "./build/option-types.ts";
import { buildTypes } from "./build/types.ts";
import { buildWidget } from "./build/widget.ts";
import { root } from "./run/paths.ts";

await rm(join(root, "dist"), { recursive: true, force: true });
await Promise.all([buildTypes(), buildModule(), buildNode(), buildWidget(), buildLesson(), buildCourse()]);
await buildModels();
await buildOptionTypes(await readOptionReference());
await emit("site/embed.html", await readFile(join(root, "web/embed.html")));
await emit("site/licences.txt", licenceNotices());
