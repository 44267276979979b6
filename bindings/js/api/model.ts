import { configReader, coreConfig } from "../checks/config.ts";
import { matrixIn, requireShape } from "../checks/matrix.ts";
import { stepFields, withStepDefaults } from "../checks/training.ts";
import type { Core, Floats } from "../engine/core.ts";
import { disposeKey, own, unwrap } from "../engine/handles.ts";
import { describe, expected, isRecord, type Place, readOptions, refuse, suggestion } from "../schema.ts";
import type { Model, ModelApi, ModelDescription } from "../types/model.ts";
import { batchReader, passes } from "./passes.ts";
import { rewirable, trainedRewirer } from "./rewire.ts";

/** Checks every tensor before any is stored, so that a refusal leaves the model as it was. */
export function readParameters(
  { operation, name: argument }: Place,
  values: unknown,
  { config, shapes }: Pick<ModelDescription, "config" | "shapes">,
): [string, Floats][] {
  if (!isRecord(values)) expected({ operation, name: argument }, "a plain object of tensors by name", values);
  return Object.entries(values).map(([name, value]) => {
    const place = { operation, name: argument === "parameters" ? `parameters.${name}` : name };
    const shape = Object.hasOwn(shapes, name) ? shapes[name] : undefined;
    if (!shape)
      refuse(
        { operation, name: describe(name) },
        `is not a parameter of this model${suggestion(name, Object.keys(shapes))}`,
        { path: place.name, got: name },
      );
    return [name, requireShape(matrixIn(config.dtype)(value, place), shape, place).data];
  });
}

export function modelApi(core: Core): ModelApi {
  const readConfig = configReader(core);
  const describeModel = (config: unknown) => readConfig(config, { operation: "describeModel", name: "" }, true);

  function createModel(given: unknown): Model {
    const { config, parameterCount } = readConfig(given, { operation: "createModel", name: "" });
    const { use, dispose } = own("model", unwrap("createModel", core.createModel(coreConfig(config), true)));
    let shapes: ModelDescription["shapes"] | undefined;
    const read = batchReader(use, config);
    const methods: Omit<Model, "program" | "rewire"> = {
      config,
      parameterCount,
      ...passes(use, config),
      parameters: () => use("parameters").parameters(),
      setParameters(values) {
        const model = use("setParameters");
        shapes ??= describeModel(config).shapes;
        for (const [name, data] of readParameters({ operation: "setParameters", name: "the argument" }, values, {
          config,
          shapes,
        }))
          unwrap("setParameters", model.write(name, data));
      },
      gradients(batch) {
        const checked = read("gradients", batch, "required");
        return unwrap("gradients", use("gradients").gradients(checked));
      },
      profile(batch) {
        const checked = read("profile", batch, "required");
        return unwrap("profile", use("profile").profile(checked));
      },
      step(batch, options) {
        const [checked, given] = [read("step", batch, "required"), readOptions("step", options, stepFields)];
        return unwrap("step", use("step").step(checked, withStepDefaults(given)));
      },
      dispose,
      [disposeKey]: dispose,
    };
    return rewirable(core, methods, trainedRewirer(core, use, { config, parameterCount }));
  }

  return { createModel, describeModel };
}
